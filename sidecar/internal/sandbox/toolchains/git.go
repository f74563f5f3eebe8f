package toolchains

import (
	_ "embed"
	"path/filepath"
	"strconv"
	"strings"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
)

//go:embed git.sh
var gitScript string

var includedPath = text.Pattern(`(?im)^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n#;]*[^"\s#;])"?`)

func (b *builder) prepareGit() {
	// The user's keys are out of reach, so commits go unsigned, as AutoDev's own do.
	b.extend("GIT_CONFIG_PARAMETERS", "'commit.gpgSign=false' 'tag.gpgSign=false' 'tag.forceSignAnnotated=false'")
	for _, variable := range b.Env {
		// Git fails if one of these is missing.
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_CONFIG_KEY_") && login().MatchString(value) {
			b.set(name, withoutLogins(value))
		} else if strings.HasPrefix(name, "GIT_CONFIG_VALUE_") && b.withholds(name, value) {
			b.set(name, "")
		}
	}
	files := []string{b.inConfig("git/config"), b.inHome(".gitconfig")}
	if global := b.at("GIT_CONFIG_GLOBAL"); global != "" {
		b.replace(files[1], readText(files[1]))
		files = []string{global}
	}
	replaced, whole := len(b.policy.Replace), ""
	for _, file := range files {
		whole += b.gitSettings(file, 0) + "\n"
	}
	if len(b.policy.Replace) > replaced {
		b.set("GIT_CONFIG_GLOBAL", b.keep("gitconfig", whole, 0o400))
	}
}

// gitStandIn returns its folder, for the front of PATH, or none where there is no git.
func (b *builder) gitStandIn() []string {
	git, err := proc.LookPath("git", "", b.Env)
	if err != nil || !filepath.IsAbs(git) {
		return nil
	}
	return []string{filepath.Dir(b.keep("git", "#!/bin/sh\nreal='"+strings.ReplaceAll(git, "'", `'\''`)+"'\n"+gitScript, 0o500))}
}

// gitSettings cleans a file and those that it includes. The text that it returns means the same in any folder.
func (b *builder) gitSettings(file string, depth int) string {
	const maxDepth = 4
	if b.allowsFile(file) { // A copy would outlast the permission.
		return "[include]\npath = " + strconv.Quote(file)
	}
	return includedPath().ReplaceAllStringFunc(b.replace(file, readText(file)), func(line string) string {
		included := includedPath().FindStringSubmatch(line)[1]
		if inHome, ok := strings.CutPrefix(included, "~/"); ok {
			included = b.inHome(inHome)
		} else if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(file), included)
		}
		// A path under another section, such as a diff tool's, names a program.
		if text := readText(included); depth == maxDepth || !strings.HasPrefix(strings.TrimSpace(comment().ReplaceAllString(text, "")), "[") {
			return line
		}
		return "path = " + strconv.Quote(b.keep("gitconfig", b.gitSettings(included, depth+1), 0o400))
	})
}
