package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/agenttest"
)

// These find, in a command's output, the folder that it ran in and the address of its server.
var (
	copyPath     = regexp.MustCompile(`/[\w./-]*/worktrees/[\w./-]*`)
	localAddress = regexp.MustCompile(`http://127.0.0.1:\d+`)
)

// judgedProject is confined, and has a scripted builder that runs script.
func judgedProject(t *testing.T, script, config string) sumProject {
	box := newBox(t)
	box.Confine()
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	p.write("sum.js", fixedSum)
	p.write("agent.sh", script)
	p.write(".autodev/goal.md", sumGoal)
	p.write(".autodev/config.json", config)
	p.write(".autodev/participants/builder.md", "---\nprovider: command\ncommand: [sh, agent.sh]\n---\nYou are scripted.\n")
	p.sh("git add -A && git commit -qm 'Add sum'")
	return p
}

// serveSum starts a server that outlives the command, and prints its address once it listens.
const serveSum = `setsid node -e 'require("http").createServer((_, r) => r.end("<title>sum is " + require("./sum").sum(2, 3) + "</title>"))` +
	`.listen(process.env.AUTODEV_PORT, () => console.log("http://127.0.0.1:" + process.env.AUTODEV_PORT))' >served 2>&1 </dev/null &` +
	` until test -s served; do sleep 0.05; done; cat served`

const browsingAudit = `
tool() { "$AUTODEV_BIN" tool "$@"; }
if [ "$AUTODEV_ROLE" != audit ]; then
	exec "$AUTODEV_BIN" tool post '{"kind": "handoff", "text": "Try it.", "handoff": "claude"}'
fi
` + serveSum + `
tool browser_navigate "{\"url\": \"$(cat served)\"}" && tool browser_take_screenshot '{}' && tool verdict '{"accept": true, "text": "It adds."}'
`

func TestRealReviewersRunATestAndAServerAndLeaveTheCheckoutAsItWas(t *testing.T) {
	t.Parallel()
	p := judgedProject(t, browsingAudit, `{"auditor": "builder", "examiner": false}`)
	p.write(".autodev/participants/builder.md", "---\nprovider: command\ncommand: [sh, agent.sh]\nbrowser: true\n---\nYou are scripted.\n")
	for _, name := range []string{"claude", "codex"} {
		p.write(".autodev/participants/"+name+".md", "---\nprovider: "+name+"\nwrites: false\nbrowser: true\n---\nYou review.\n")
	}
	p.sh("git add -A && git commit -qm 'Add reviewers'")
	var seen sync.Map
	model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
		results := r.Results()
		seen.Store(r.Vendor, fmt.Sprint(results))
		switch len(results) {
		case 0:
			return mockmodel.Calling(mockmodel.Shell("ls sum.test.js; pwd"))
		case 1:
			return mockmodel.Calling(mockmodel.Write(filepath.Join(copyPath.FindString(results[0].Text), "sum.test.js"), sumTest))
		case 2:
			return mockmodel.Calling(mockmodel.Shell("node --test && git add -A && git commit -qm Test && git branch mine && rm a.txt"))
		case 3:
			return mockmodel.Calling(mockmodel.Shell(serveSum))
		case 4:
			return mockmodel.Calling(mockmodel.Tool("browser_navigate", map[string]any{"url": localAddress.FindString(results[3].Text)}))
		case 5:
			if r.Vendor == mockmodel.OpenAI {
				return mockmodel.Calling(post("done", "It adds.", ""))
			}
			return mockmodel.Calling(post("handoff", "It adds.", "codex"))
		}
		return mockmodel.Reply{Hang: true}
	})
	p.box.AddClaude(model.URL)
	p.box.AddCodex(model.URL)
	p.box.AddBrowser()
	setsid, err := exec.LookPath("setsid")
	if err != nil {
		t.Fatal(err)
	}
	p.box.Link("setsid", setsid)
	const state = `git for-each-ref refs/heads; git ls-files -s; find . -name .git -prune -o -name .autodev -prune -o -type f -exec cksum {} + | sort`
	before := p.sh(state)

	p.autodev(0, "run", "--yes")

	for _, vendor := range []mockmodel.Vendor{mockmodel.Anthropic, mockmodel.OpenAI} {
		results, _ := seen.Load(vendor)
		for _, part := range []string{"No such file", "pass 1", "sum is 5"} {
			if !strings.Contains(fmt.Sprint(results), part) {
				t.Errorf("the reviewer on %s never saw %q:\n%s", vendor, part, results)
			}
		}
	}
	if after := p.sh(state); after != before {
		t.Errorf("the checkout was:\n%s\nand is:\n%s", before, after)
	}
	thread := p.thread()
	shots := thread[len(thread)-1].Review.Screenshots
	if len(shots) != 1 {
		t.Fatalf("the audit's screenshots are %q", shots)
	}
	p.autodev(0, "new-run", "--yes")
	p.sh("grep -q PNG ~/.autodev/*/archives/*/" + shots[0])
}

func TestARealAuditLeavesNoRecordThatAWriterCouldRead(t *testing.T) {
	// Neither the commands nor the test's own files spell the second, which is only in output.
	const typed, printed = "withheld-typed", "withheld-printed"
	for _, cli := range gatedProviders {
		t.Run(string(cli.provider), func(t *testing.T) {
			t.Parallel()
			p := judgedProject(t, `"$AUTODEV_BIN" tool post '{"kind": "done", "text": "Done."}'`, `{"auditor": "judge", "examiner": false}`)
			p.write(".autodev/participants/judge.md", fmt.Sprintf("---\nprovider: %s\nwrites: false\n---\nYou judge.\n", cli.provider))
			// All but the run's folder, which the sandbox hides; of that, the caches that writers get.
			search := fmt.Sprintf(`grep -rlase %s -e %s --exclude-dir=.autodev ~ "$TMPDIR" ~/.autodev/*/caches ~/.autodev/*/checks; true`, typed, printed)
			var during string
			model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
				switch results := r.Results(); len(results) {
				case 0:
					return mockmodel.Calling(mockmodel.Shell("pwd; echo " + typed))
				case 1:
					return mockmodel.Calling(mockmodel.Write(filepath.Join(copyPath.FindString(results[0].Text), "proof.sh"), "echo "+typed+"\n"))
				case 2: // So long an output is put in a file.
					return mockmodel.Calling(mockmodel.Shell("sh proof.sh && seq -f 'withheld-''printed %g' 20000"))
				case 3: // It is refused, which may be logged.
					return mockmodel.Calling(mockmodel.Tool("verdict", map[string]any{"accept": true, "text": typed, typed: typed}))
				case 4:
					during = p.sh(search)
					return mockmodel.Calling(mockmodel.Tool("verdict", map[string]any{"accept": strings.Contains(results[2].Text, printed) && !strings.Contains(results[2].Text, "could not be saved"), "text": "Ran it."}))
				}
				return mockmodel.Reply{Hang: true}
			})
			cli.add(p.box, model.URL)

			p.autodev(0, "run", "--yes")

			if after := p.sh(search + "; ls -d ~/.autodev/*/tmp/session* 2>/dev/null; true"); during+after != "" {
				t.Errorf("during the turn, it is in:\n%s\nafter it:\n%s", during, after)
			}
		})
	}
}
