package view

import (
	"cmp"
	"slices"

	"autodev/shared/protocol"
)

// LiveTests is what the user agrees to before doctor spends their accounts.
func LiveTests(payers []protocol.Payer, sandbox protocol.Confinement) protocol.Screen {
	var lines []protocol.Line
	for _, payer := range payers {
		payer.UsedBy = append(slices.Clip(payer.UsedBy), "this test")
		lines = append(lines, payerLines(payer)...)
	}
	where := cmp.Or(when(sandbox.Mechanism != "", plain("They work in a scratch folder, inside the sandbox.")),
		urgent("They work in a scratch folder, with no sandbox. %s", sandbox.Why))
	return protocol.Screen{
		Question: "Spend these accounts?",
		Sections: []protocol.Section{section("Real agents will take two tiny turns on each of these accounts", append(lines, where)...)},
	}
}
