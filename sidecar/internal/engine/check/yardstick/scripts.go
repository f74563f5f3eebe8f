package yardstick

import (
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/text"
)

var (
	word = text.Pattern(`[\w.+-]+`)
	// checkName and runsTests tell a script that checks from the product, which a check names too.
	checkName = text.Pattern(`(?i)(^|[._-])(run)?(tests?|checks?|lint|verify|validate|ci|bench(mark)?|coverage|smoke|e2e)([._-]|$)`)
	runsTests = text.Pattern(`\b(go|cargo|npm|pnpm|yarn|bun|make|mvn|run) test\b|--test\b|\b(tests|pytest|unittest|jest|vitest|mocha|rspec|assert\w*|FAIL(ED)?|PASS(ED)?)\b|\btest_\S*\.|_test\.`)
	inProduct = text.Pattern(`(^|/)(src|lib|app|cmd|internal|pkg)/`)
	ruleStart = text.Pattern(`(?m)^([\w./%-]+) *:([^=]|$)`)
)

// findScripts follows the checks' commands through the base's versions of their scripts.
func (c *comparer) findScripts() {
	c.spoken, c.scripts = map[string]bool{}, map[string]bool{}
	hear := func(text string) {
		for _, w := range word().FindAllString(text, -1) {
			c.spoken[w] = true
		}
	}
	for _, check := range c.Checks {
		hear(check.Run)
	}
	waiting := slices.Clone(c.Named)
	for _, d := range c.Changed {
		waiting = append(waiting, d.Path)
	}
	for before := -1; before != len(waiting); {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(file string) bool {
			if !c.isScript(file) {
				return false
			}
			c.scripts[file] = true
			hear(c.text(c.Base[file]))
			return true
		})
	}
}

func (c *comparer) isScript(file string) bool {
	name, kind := path.Base(file), kindOf(file)
	switch {
	case recipes().MatchString(file), name == "package.json":
		return slices.Contains(c.Named, file) || c.spoken[name] || c.spoken["make"] && name == "Makefile"
	case !c.spoken[name], kind == test && conventionFor(file).file != nil, !code().MatchString(name) && !shellScript().MatchString(name):
		return false
	case kind == test, checkName().MatchString(name) && !inProduct().MatchString(file):
		return true
	}
	return shellScript().MatchString(name) && runsTests().MatchString(c.text(c.Base[file]))
}

func (c *comparer) compareScript(d repo.Difference) []change {
	f := change{Difference: d, weight: altered}
	if d.IsAdded() {
		// Make reads these before a Makefile. Any other new script is one that the checks were waiting for.
		if name := path.Base(d.Path); (name == "GNUmakefile" || name == "makefile") && c.Base[path.Join(path.Dir(d.Path), "Makefile")].Mode.IsFile() {
			f.findings = []string{"new, and read in place of the Makefile"}
			return []change{f}
		}
		return nil
	}
	before, after := c.text(d.From), c.text(d.To)
	if d.IsDeleted() || d.From.Mode != d.To.Mode {
		return []change{f}
	}
	restored := c.keepBuild(before, after, recipes().MatchString(d.Path))
	if f.restored = &restored; restored == after {
		return nil
	}
	if isSubsequence(strings.Fields(before), strings.Fields(after)) && len(leavesEarly().FindAllString(after, -1)) == len(leavesEarly().FindAllString(before, -1)) {
		f.weight = doubtful
	}
	return []change{f}
}

// keepBuild is the base's script, with those of the run's edits that only build the run's new code.
func (c *comparer) keepBuild(before, after string, hasRules bool) string {
	newRules := map[string]bool{}
	if hasRules {
		had := word().FindAllString(before, -1)
		for _, rule := range ruleStart().FindAllStringSubmatch(after, -1) {
			newRules[rule[1]] = !strings.HasPrefix(rule[1], ".") && !slices.Contains(had, path.Base(rule[1]))
		}
	}
	var restored strings.Builder
	var was, is string
	for _, d := range append(diff.Do(before, after), diffmatchpatch.Diff{Type: diffmatchpatch.DiffEqual}) {
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			was += d.Text
		case diffmatchpatch.DiffInsert:
			is += d.Text
		case diffmatchpatch.DiffEqual:
			if c.onlyBuilds(was, is, newRules) {
				was = is
			}
			restored.WriteString(was + d.Text)
			was, is = "", ""
		}
	}
	return restored.String()
}

// onlyBuilds reports whether an edit adds nothing but new files, libraries and rules.
func (c *comparer) onlyBuilds(was, is string, newRules map[string]bool) bool {
	old, inNewRule := strings.Fields(was), false
	for line := range strings.Lines(is) {
		if rule := ruleStart().FindStringSubmatch(line); rule != nil || !strings.HasPrefix(line, "\t") {
			inNewRule = rule != nil && newRules[rule[1]]
		}
		if inNewRule || strings.HasPrefix(line, "#") && !strings.Contains(was, line) {
			continue
		}
		for w := range strings.FieldsSeq(line) {
			if len(old) > 0 && old[0] == w {
				old = old[1:]
			} else if !c.made[stem(w)] && !newRules[w] && !strings.HasPrefix(w, "-l") && w != `\` && w != ".PHONY:" {
				return false
			}
		}
	}
	return len(old) == 0
}
