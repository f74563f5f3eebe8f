package detect

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"autodev/sidecar/internal/text"
)

var jvmTestFile = text.Pattern(`(^|/)(src/\w*Test|test)/.*\.(java|kt|groovy|scala)$`)

func (t tree) jvmTests() guess {
	hasTests := slices.ContainsFunc(t.files, jvmTestFile().MatchString)
	switch {
	case t.has("pom.xml"):
		return guess{"jvm", t.wrapper("mvnw", "mvn") + " -B test", expectMaven, hasTests}
	case t.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
		return guess{"jvm", t.wrapper("gradlew", "gradle") + " cleanTest test --no-build-cache --console=plain", expectGradle, hasTests}
	}
	return guess{}
}

func (t tree) wrapper(script, installed string) string {
	switch info, err := os.Stat(filepath.Join(t.root, script)); {
	case err != nil:
		return installed
	case runtime.GOOS != "windows" && info.Mode()&0o100 == 0:
		// A wrapper that was committed on Windows is not executable.
		return "sh " + script
	}
	return filepath.FromSlash("./" + script)
}
