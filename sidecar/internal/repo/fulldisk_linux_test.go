package repo

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
)

var inNamespace = flag.Bool("in-namespace", false, "this process may mount a small disk of its own")

func TestAFullDiskLosesNothingAndStrandsNoStart(t *testing.T) {
	skipShort(t)
	if !*inNamespace {
		t.Parallel()
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-in-namespace")
		again.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v (this test needs user namespaces)\n%s", err, output)
		}
		return
	}
	disk := project{t, t.TempDir()}
	disk.ok(syscall.Mount("tmpfs", disk.dir, "tmpfs", 0, "size=4m"))
	defer func() { disk.ok(syscall.Unmount(disk.dir, syscall.MNT_DETACH)) }()
	p, store := project{t, disk.dir + "/repo"}, disk.dir+"/store"
	for _, backend := range backends {
		original := newProjectIn(t, backend.objectFormat, backend.script)
		// Each page more lets one more write succeed.
		for pages := 0; ; pages++ {
			disk.sh(fmt.Sprintf("rm -rf ./*; cp -a %s repo; cat /dev/zero >filler || truncate -s -%d filler", original.dir, pages*os.Getpagesize()))
			err := startRun(t, p.dir, store)
			disk.sh("rm filler")
			p.losesNothing()
			p.equal("locks", p.sh("find .git -name '*.lock'"), "")
			p.startsAgain(store)
			if err == nil {
				p.equal("the disk was full", pages > 0, true)
				break
			}
			if !regexp.MustCompile("space|couldn't write").MatchString(err.Error()) {
				t.Errorf("%s with %d pages free does not name the cause: %v", backend.name, pages, err)
			}
		}
	}
}
