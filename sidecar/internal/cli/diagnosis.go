package cli

import (
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
)

func (a *app) sayDiagnosis(diagnosis protocol.Diagnosis) {
	for _, health := range diagnosis.Agents {
		name := render.Strong(string(health.Provider))
		if health.Account != "" {
			name += " @" + render.Line(health.Account)
		}
		if len(health.UsedBy) > 0 {
			name += " (" + render.Line(strings.Join(health.UsedBy, ", ")) + ")"
		}
		if health.Problem == "" {
			a.say("%s %s: %s", render.Good("✓"), name, render.Line("ready, "+health.Version+" "+health.Path))
		} else {
			mark := render.Bad("✗")
			if diagnosis.OK {
				mark = render.Faint("-") // the team does without it
			}
			a.say("%s %s: %s", mark, name, render.Line(health.Problem))
		}
		if health.Fix != "" {
			a.say("  Fix: %s", render.Strong(render.Exact(health.Fix)))
		}
		if health.Standby != "" {
			a.say("  Until then its work goes to @%s.", render.Line(health.Standby))
		}
		if health.Warning != "" {
			a.say("  Warning: %s", render.Line(health.Warning))
		}
	}
	a.saySandbox(diagnosis.Sandbox)
	for _, problem := range diagnosis.Problems {
		a.say("%s %s", render.Bad("✗"), render.Line(problem))
	}
	if diagnosis.OK {
		a.say("Nothing here would stop a run.")
	}
}
