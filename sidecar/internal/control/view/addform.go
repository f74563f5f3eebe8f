package view

import "autodev/shared/protocol"

// addForm offers to wait for any run whose work is still to be merged.
func addForm(rows []protocol.RunRow) protocol.AddForm {
	type params = protocol.AddPreviewParams
	form := protocol.AddForm{
		Prompt: "A goal, or an issue as #12 or its URL",
		Options: []protocol.AddChoice{
			{Name: "swarm", Label: "Add a lead, who splits it into tasks that run in parallel", Params: params{Swarm: true}},
			{Name: "pr", Label: "Open a pull request, and tend it until it is green", Params: params{PR: true}},
		},
		Starts: []protocol.AddChoice{{Label: "When there is room"}},
	}
	for _, row := range rows {
		isMerged := row.Status == protocol.Completed && row.Merge == "" && (row.Pull == nil || row.Pull.State.Over())
		if !row.Past && !isMerged && row.Status != protocol.Dropped {
			form.Starts = append(form.Starts, protocol.AddChoice{Name: row.ID, Label: "After: " + row.Goal, Params: params{After: row.ID}})
		}
	}
	return form
}
