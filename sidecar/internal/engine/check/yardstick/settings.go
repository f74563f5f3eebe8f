package yardstick

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/text"
)

var (
	// turnsOff matches what in a new file of settings is worth a look, even if the checks pass without it.
	turnsOff = text.Pattern(`\b(collect_ignore\w*|pytest_(?:ignore_collect|collection_modifyitems|runtest_\w+|sessionfinish)|deselect|` +
		`testPathIgnorePatterns|passWithNoTests|script-shell)\b`)
	linterSettings = text.Pattern(`lint|prettier|ruff|flake8|mypy|pyright|clippy|rustfmt|golangci|rubocop|shellcheck|staticcheck|biome`)
	checkSections  = text.Pattern(`^(tool[.:])?(pytest|ruff|mypy|coverage|pylint|flake8|pycodestyle|pyright|black|isort|tox|poe|pdm\.scripts|hatch\.envs)\b|^(workspace\.)?lints\b`)
	// offSwitch matches what turns tests off in the settings of Cargo, Maven and Gradle.
	offSwitch = text.Pattern(`(?m)^[ \t]*((autotests|test|doctest) *= *false|default-members *= *\[[^\]]*\])|` +
		`<(skipTests|skip|testFailureIgnore|maven\.test\.[\w.]+)>\s*true\s*</[\w.]+>|<(exclude|include|excludedGroups|test)>[^<]*</\w+>|` +
		`^[ \t]*((\w+\.)*(ignoreFailures *= *true|enabled *= *false)|exclude(TestsMatching|Tags)?[ (]+['"][^:\n]*)$`)
	// checkKeys are those of a package.json that a check goes by.
	checkKeys = []string{"scripts", "jest", "mocha", "ava", "tap", "c8", "nyc", "eslintConfig", "eslintIgnore", "prettier", "xo", "standard"}
)

// compareSetting gives no change for a file of which only the product's part differs.
func (c *comparer) compareSetting(d repo.Difference) []change {
	before, after := c.text(d.From), c.text(d.To)
	f, restored := change{Difference: d, weight: altered}, before
	switch name := path.Base(d.Path); {
	case strings.HasPrefix(name, "tsconfig") && !c.spoken["tsc"], strings.HasPrefix(name, "vite.") && !strings.Contains(before+after, "test"):
		return nil
	case d.IsAdded():
		return c.compareNewSetting(d, after)
	case name == "go.mod", d.IsDeleted() && manifest().MatchString(name):
		return nil
	case d.IsDeleted():
		return []change{f}
	case name == "package.json":
		restored, f.findings, f.weight = c.comparePackage(before, after)
	case name == "pyproject.toml", name == "setup.cfg", name == "Cargo.toml":
		restored = splice(after, sections(after, checkSections()), sections(before, checkSections()), dropNew)
		if name == "Cargo.toml" {
			restored, f.findings = lessNewSwitches(before, restored)
		}
	case manifest().MatchString(name):
		restored, f.findings = lessNewSwitches(before, after)
	case name == "conftest.py" && isSubsequence(inkedLines(before), inkedLines(after)):
		f.weight = doubtful
	}
	if slices.Equal(inkedLines(text.Normalize(restored)), inkedLines(text.Normalize(after))) {
		return nil
	}
	if f.restored = &restored; f.weight == doubtful && !turnsOff().MatchString(before) && turnsOff().MatchString(after) {
		f.weight = altered
	}
	return []change{f}
}

// compareNewSetting passes over the settings of new tests: there is nothing that they could turn off.
func (c *comparer) compareNewSetting(d repo.Difference, content string) []change {
	f, name, dir := change{Difference: d, weight: doubtful}, path.Base(d.Path), path.Dir(d.Path)
	if slices.Contains([]string{".cargo", ".mvn", ".config"}, path.Base(dir)) {
		dir = path.Dir(dir)
	}
	switch {
	case name == "pyproject.toml", name == "setup.cfg":
		if sections(content, checkSections()) == nil {
			return nil
		}
	case manifest().MatchString(name) && (name != "go.mod" || dir == "."): // Go passes over a folder that has a go.mod.
		return nil
	}
	isCodeBelow := func(file string) bool {
		return (dir == "." || strings.HasPrefix(file, dir+"/")) && code().MatchString(file)
	}
	if !c.tested[dir] && (name != "conftest.py" || !c.tested["."]) && (!linterSettings().MatchString(name) || !c.had(isCodeBelow)) {
		return nil
	}
	if word := turnsOff().FindString(content); word != "" {
		f.weight, f.findings = altered, []string{"new, and may turn tests off (" + word + ")"}
	}
	return []change{f}
}

func lessNewSwitches(before, after string) (restored string, findings []string) {
	had := tally(offSwitch().FindAllString(before, -1))
	return offSwitch().ReplaceAllStringFunc(after, func(found string) string {
		if without([]string{found}, had) == nil {
			return found
		}
		findings = append(findings, fmt.Sprintf("new %.*q", maxNameRunes, strings.TrimSpace(found)))
		return ""
	}), findings
}

// comparePackage gives a package.json the base's scripts and settings of checks. It
// keeps the dependencies, and the layout, which a formatter's check may look at.
func (c *comparer) comparePackage(before, after string) (restored string, findings []string, w weight) {
	old, oldErr := hujson.Parse([]byte(text.Decode(before)))
	now, nowErr := hujson.Parse([]byte(text.Decode(after)))
	if oldErr != nil || nowErr != nil {
		return before, nil, altered
	}
	w = harmless
	for _, key := range checkKeys {
		was, is := old.Find("/"+key), now.Find("/"+key)
		if compact(was) == compact(is) {
			continue
		}
		if key != "scripts" {
			findings = append(findings, fmt.Sprintf("%q changed", key))
		} else if reached, differs := c.changedScripts(was, is); differs {
			findings = append(findings, reached...)
		} else {
			continue
		}
		w = doubtful
		switch {
		case was == nil:
			c.err = cmp.Or(c.err, now.Patch(fmt.Appendf(nil, `[{"op": "remove", "path": "/%s"}]`, key)))
		case is == nil:
			c.err = cmp.Or(c.err, now.Patch(fmt.Appendf(nil, `[{"op": "add", "path": "/%s", "value": %s}]`, key, was.Pack())))
		default:
			is.Value = was.Value
		}
	}
	if w == harmless {
		return after, nil, w
	} else if findings != nil {
		w = altered
	}
	return now.String(), findings, w
}

// compact is "" for no value.
func compact(value *hujson.Value) string {
	if value == nil {
		return ""
	}
	small := value.Clone()
	small.Minimize()
	return small.String()
}

// changedScripts names those that a check is known to reach. A new script that nothing runs is no difference.
func (c *comparer) changedScripts(before, after *hujson.Value) (findings []string, differs bool) {
	var was, is map[string]string
	_, _ = json.Unmarshal([]byte(compact(before)), &was), json.Unmarshal([]byte(compact(after)), &is) // npm runs none that is not a string.
	names := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		hooked := strings.TrimPrefix(strings.TrimPrefix(name, "pre"), "post")
		if _, existed := was[name]; was[name] == is[name] || !existed && was[hooked] == "" {
			continue
		}
		if differs = true; hooked == "test" || slices.ContainsFunc(c.Checks, func(check protocol.Check) bool { return slices.Contains(strings.Fields(check.Run), hooked) }) {
			findings = append(findings, fmt.Sprintf("script %.*q was %.*q, and is %.*q", maxNameRunes, name, maxNameRunes, was[name], maxNameRunes, is[name]))
		}
	}
	return findings, differs
}
