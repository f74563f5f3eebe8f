package detect

import (
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/text"
)

// What each runner prints only if a test ran. A script's output may have a
// package's name before each line, so only Go and Gradle are held to its start.
const (
	// A package's line ends in "[no tests to run]" if its test files hold none.
	expectGo       = `(?m)^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage:[^\[\n]*)?\r?$`
	expectPassed   = `[1-9]\d* passed`
	expectUnittest = `Ran [1-9]\d* test`
	expectMaven    = `Tests run: [1-9]`
	// Gradle prints no count, but adds NO-SOURCE to a task that had no tests.
	expectGradle = `(?m)^> Task \S*:test(\w+UnitTest)?\r?$`
	// Jest and Vitest count a file as passed though it has only tests to do.
	expectJest    = `Tests:? .*[1-9]\d* passed`
	expectMocha   = `[1-9]\d* passing`
	expectTAP     = `[#ℹ] pass +[1-9]`
	expectAVA     = `[1-9]\d* tests? passed`
	expectJasmine = `[1-9]\d* specs?,`
	expectUvu     = `Passed: +[1-9]`
	expectBun     = `[1-9]\d* pass\b`
)

// runner is a test program that a script may call.
type runner struct {
	call   func() *regexp.Regexp
	expect string
	// reporters are those that still print what expect matches.
	reporters []string
	// once is the flag that overrules a flag to watch.
	once string
}

var runners = []runner{
	{call(`jest|(react-scripts|react-app-rewired|craco) test`), expectJest, []string{"default", "summary"}, "--watchAll=false"},
	{call(`vitest`), expectJest, []string{"default", "verbose", "dot", "basic", "tree"}, "--run"},
	{call(`_?mocha`), expectMocha, []string{"spec", "dot", "list", "min", "progress", "nyan"}, "--no-watch"},
	{call(`ava`), expectAVA, nil, "--no-watch"},
	{call(`tape|(node|tsx)( .*)? --test`), expectTAP, []string{"spec", "tap"}, ""},
	{call(`jasmine`), expectJasmine, nil, ""},
	{call(`uvu`), expectUvu, nil, ""},
	{call(`bun test`), expectBun, nil, ""},
	{call(`playwright test`), expectPassed, []string{"list", "line", "dot"}, ""},
	{call(`ng test`), "", nil, "--watch=false"},
	{call(`karma start`), "", nil, "--single-run"},
	{call(`go test`), expectGo, nil, ""},
	{call(`cargo test|pytest`), expectPassed, nil, ""},
	{call(`-m unittest`), expectUnittest, nil, ""},
}

func call(program string) func() *regexp.Regexp {
	return text.Pattern(`(?:^|[\s/"'])(?:` + program + `)(?:\.js)?(?:$|[\s"'])`)
}

var (
	commandEnd = text.Pattern(`&&|\|\||[;\n]`)
	idle       = text.Pattern(`^(echo|printf|exit|true|false|:|#.*)(\s|$)`)
	quoted     = text.Pattern(`'[^']*'|"[^"]*"`)
	installs   = text.Pattern(`\s(install|add)\s`)
	reporter   = text.Pattern(`(?:^|\s)(?:--(?:test-)?reporters?|-R)[= ]["']?([^\s"']+)`)
	// reworded matches what sends a runner's output elsewhere, or gives it another form.
	reworded = text.Pattern(`\||(^|[^2])>|(^|\s)(--?json|--tap|-qq)\b`)
	watcher  = text.Pattern(`\s--watch(All)?(=true)?($|[\s"'])|\bvitest (watch|dev)\b|\b(vitest|mocha|ava|tsc)\b.* -w\b|\b(ng test|karma start)\b`)
	// wrapsWatcher matches a program that runs a command again at each change.
	wrapsWatcher = call(`nodemon|onchange|chokidar|watchlist`)
	runsOnce     = text.Pattern(`\s--(no-watch|watch(All)?[= ]false|single-run|run)\b`)
)

// splitCommands cuts a script or a recipe into its commands. It is no shell
// parser, as these are written for make and cmd.exe too, and only give clues.
func splitCommands(script string) (commands []string) {
	for _, command := range commandEnd().Split(script, -1) {
		if command = strings.Trim(strings.TrimSpace(command), "@()"); command != "" {
			commands = append(commands, command)
		}
	}
	return commands
}

// doesSomething is false for a placeholder, such as the script that `npm init` writes.
func doesSomething(commands []string) bool {
	return slices.ContainsFunc(commands, func(command string) bool { return !idle().MatchString(command) })
}

// watches reports whether the command waits for changes even where CI is set.
func watches(command string) bool {
	return !idle().MatchString(command) && (wrapsWatcher().MatchString(command) || watcher().MatchString(command) && !runsOnce().MatchString(command))
}

// runnerOf returns the runner that a command calls, and what follows its name.
func runnerOf(command string) (_ runner, arguments string) {
	if !idle().MatchString(command) && !installs().MatchString(command) {
		for _, r := range runners {
			if at := r.call().FindStringIndex(command); at != nil {
				return r, command[at[1]:]
			}
		}
	}
	return runner{}, ""
}

// expectOf matches the summary of any known runner among the commands. It is
// empty if there is none, or if one of them is told to report in another way.
func expectOf(commands []string) string {
	var patterns []string
	for _, command := range commands {
		r, arguments := runnerOf(command)
		if r.call == nil {
			continue
		}
		asked := reporter().FindAllStringSubmatch(arguments, -1)
		known := asked == nil || slices.ContainsFunc(asked, func(match []string) bool { return slices.Contains(r.reporters, match[1]) })
		if r.expect == "" || !known || reworded().MatchString(quoted().ReplaceAllString(arguments, "")) {
			return ""
		}
		if !slices.Contains(patterns, r.expect) {
			patterns = append(patterns, r.expect)
		}
	}
	return strings.Join(patterns, "|")
}
