package sandbox

import (
	"os"
	"testing"

	"go.uber.org/goleak"
)

// InProcess is the TestMain of a package whose tests take a run's turns in their
// own process. They read none of the machine's git settings, and may leave no goroutine behind.
func InProcess(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("gopkg.in/natefinch/lumberjack%2ev2.(*Logger).millRun"))
}
