package rpc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rpc/rpctest"
)

func TestOnlyTheAuditsScreenshotsAreServed(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.confirm()
	f.store(begin("r1"), protocol.Post{From: "builder", Kind: protocol.Done, Text: "Done."},
		protocol.Entry{Checks: &protocol.ChecksRun{Claim: 1}},
		protocol.Post{From: protocol.Audit, Kind: protocol.Say, Text: "It is.", Review: &protocol.Review{Claim: 1, Accepted: true, Screenshots: []string{"2-1.png"}}})
	if err := os.WriteFile(filepath.Join(f.run.Dir, "2-1.png"), []byte("pixels"), 0o600); err != nil {
		t.Fatal(err)
	}
	report, err := rpctest.Try(f.Client, protocol.MethodReport, protocol.Target{})
	if err != nil || len(report.Screenshots) != 1 {
		t.Fatalf("the report has the screenshots %q, %v", report.Screenshots, err)
	}
	if got, err := rpctest.Try(f.Client, protocol.MethodScreenshot, protocol.ScreenshotParams{Path: report.Screenshots[0]}); string(got.Data) != "pixels" {
		t.Errorf("got %q, %v", got.Data, err)
	}
	if got, err := rpctest.Try(f.Client, protocol.MethodScreenshot, protocol.ScreenshotParams{Path: f.run.ThreadPath()}); err == nil {
		t.Errorf("another file was served: %q", got.Data)
	}
}

func TestCommentsNeedNoText(t *testing.T) {
	f := newFixture(t)
	f.writeTeam()
	f.confirm()
	_, err := rpctest.Try(f.Client, protocol.MethodSend, protocol.SendParams{Comments: []protocol.Comment{{Path: "a.go", Line: 7, Code: "x := 1", Text: "Name it."}}})
	if failed, data := refusal(t, err); data.Receipt == nil || !strings.HasSuffix(data.Receipt.Request.Text, "a.go:7\n>     x := 1\n\nName it.") {
		t.Errorf("with no daemon to start, got %q, %+v", failed.Message, data.Receipt)
	}
}
