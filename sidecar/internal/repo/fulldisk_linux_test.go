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
	disk := projectAt(t, t.TempDir())
	disk.OK(syscall.Mount("tmpfs", disk.Dir, "tmpfs", 0, "size=4m"))
	defer func() { disk.OK(syscall.Unmount(disk.Dir, syscall.MNT_DETACH)) }()
	p, store := projectAt(t, disk.Dir+"/repo"), disk.Dir+"/store"
	for _, backend := range backends {
		original := newProjectIn(t, backend.objectFormat, backend.script)
		// Each page more lets one more write succeed.
		for pages := 0; ; pages++ {
			disk.Sh(fmt.Sprintf("rm -rf ./*; cp -a %s repo; cat /dev/zero >filler || truncate -s -%d filler", original.Dir, pages*os.Getpagesize()))
			err := startRun(t, p.Dir, store)
			disk.Sh("rm filler")
			p.losesNothing()
			p.Equal("locks", p.Sh("find .git -name '*.lock'"), "")
			p.startsAgain(store)
			if err == nil {
				p.Equal("the disk was full", pages > 0, true)
				break
			}
			if !regexp.MustCompile("space|couldn't write").MatchString(err.Error()) {
				t.Errorf("%s with %d pages free does not name the cause: %v", backend.name, pages, err)
			}
		}
	}
}
