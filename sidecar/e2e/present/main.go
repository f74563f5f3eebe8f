// Command present gives the panel's scripted sidecar the real one's wording.
// It reads {method, params, result}, and prints the result as the server sends it.
package main

import (
	"encoding/json"
	"log"
	"os"
	"time"

	lsp "go.lsp.dev/protocol"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
)

func main() {
	var call struct {
		Method string
		Params json.RawMessage
		Result json.RawMessage
	}
	must(json.NewDecoder(os.Stdin).Decode(&call))
	decode, isShown := map[string]func([]byte) any{
		string(protocol.NotifyUpdate):         as[protocol.Update],
		string(protocol.MethodThread):         as[protocol.PostPage],
		string(protocol.MethodDoctor):         as[protocol.Diagnosis],
		string(protocol.MethodTimeline):       as[[]protocol.Mark],
		string(protocol.MethodDrop):           as[protocol.StopResult],
		string(protocol.MethodRuns):           listOf,
		string(protocol.MethodAddPreview):     as[protocol.AddPlan],
		string(protocol.MethodAdd):            as[protocol.AddResult],
		string(protocol.MethodPrepare):        as[protocol.StartPlan],
		string(protocol.MethodProposal):       as[protocol.Proposal],
		string(protocol.MethodRestorePreview): as[protocol.RestorePreview],
		string(protocol.MethodNewRunPreview):  as[protocol.NewRunPreview],
		string(protocol.MethodMergePreview):   as[protocol.MergePreview],
		string(protocol.MethodBranchPreview):  as[protocol.BranchPreview],
		string(protocol.MethodBranch):         as[protocol.BranchResult],
		string(protocol.MethodReport):         as[protocol.Report],
		string(protocol.MethodMerge):          as[protocol.MergeResult],
		string(protocol.MethodPhone):          as[protocol.PhoneView],
		string(protocol.MethodPairPhone):      as[protocol.PhoneOffer],
	}[call.Method]
	var err error
	if isShown {
		var params any = read[protocol.PrepareParams](call.Params)
		if call.Method == string(protocol.MethodAddPreview) {
			params = read[protocol.AddPreviewParams](call.Params)
		}
		result := decode(call.Result)
		view.Present(params, result, time.Now())
		call.Result, err = lsp.Marshal(result)
		must(err)
	}
	_, err = os.Stdout.Write(call.Result)
	must(err)
}

// listOf makes a list of runs, each of which is scripted as its view and what the queue knows of it.
func listOf(data []byte) any {
	var scripted struct {
		protocol.RunList
		Scripted []struct {
			View protocol.RunView
			Row  protocol.RunRow
		}
	}
	must(json.Unmarshal(data, &scripted))
	for _, run := range scripted.Scripted {
		run.Row.ID = run.View.Run
		scripted.Runs = append(scripted.Runs, view.Row(run.View, run.Row, run.Row.Pull != nil))
	}
	return view.Runs(scripted.RunList)
}

func as[T any](data []byte) any { return new(read[T](data)) }

func read[T any](data []byte) T {
	var value T
	must(json.Unmarshal(data, &value))
	return value
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
