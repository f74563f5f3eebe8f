package yardstick

import (
	"path"
	"strings"

	"autodev/sidecar/internal/text"
)

// kind is what a file's path says that it is.
type kind int

const (
	product kind = iota
	test
	fixture
	setting
)

var (
	// foreign matches what decides no check of the project's, wherever it lies.
	foreign     = text.Pattern(`(^|/)(node_modules|vendor|__pycache__|\.pytest_cache|\.github)/|(^|/)(README[^/]*|\.gitignore|\.gitkeep)$`)
	code        = text.Pattern(`\.(go|[cm]?[jt]sx?|py|rs|java|kts?|rb|(ba|z)?sh|bats|c|cc|cpp|cxx|h|hpp|cs|fs|php|swift|exs?|erl|lua|p[lm]|t|dart|scala|groovy|clj|zig|hs|ml|ps1|vue|svelte)$`)
	shellScript = text.Pattern(`\.((ba|z)?sh|bat|cmd|ps1)$|(^|/)[^./]+$`)
	manifest    = text.Pattern(`^(package\.json|Cargo\.toml|go\.mod|pyproject\.toml|setup\.py|pom\.xml|build\.gradle(\.kts)?)$`)

	testFolder = text.Pattern(`(^|/)([Tt]ests?|__tests__|__mocks__|[\w.]+\.Tests)/`)
	// testName is for the languages that have no convention here.
	testName = text.Pattern(`(^|[._-])(tests?|spec)[._-]|[a-z]Tests?\.|\.(bats|t)$`)
	// dataFolder holds only fixtures, even if they are code. The others may be a package of the product.
	dataFolder    = text.Pattern(`(^|/)(test[_-]?data|__snapshots__|__fixtures__|([Tt]ests?|spec|__tests__)/(.*/)?fixtures?)/`)
	fixtureFolder = text.Pattern(`(^|/)(fixtures?|goldens?|snapshots|expected)/`)
	fixtureName   = text.Pattern(`(?i)(^|[._-])(expected|golden|snap|approved|want|cases|tests?)([._-]|$)`)
	prose         = text.Pattern(`\.(md|rst|html|css|lock)$`)

	// runnerSettings are read by a test runner or a linter, and by nothing else. Python would take the last three for its own.
	runnerSettings = text.Pattern(`^(` +
		`(jest|vitest|ava|playwright|cypress|karma|wdio|nyc|eslint|stylelint|prettier)\.(config|conf|setup|workspace)\..*|setupTests\..*|` +
		`\.(mocharc|nycrc|c8rc|taprc|eslintrc|stylelintrc|prettierrc|golangci|rubocop)(\..*)?|\.(eslint|prettier|stylelint)ignore|` +
		`mocha\.opts|jasmine\.json|biome\.jsonc?|staticcheck\.conf|\.?(clippy|rustfmt|nextest|ruff|pytest)\.toml|\.rspec|\.shellcheckrc|phpunit\.xml(\.dist)?|` +
		`junit-platform\.properties|conftest\.py|\.?(pytest|mypy|tox)\.ini|noxfile\.py|\.flake8|\.?pylintrc|\.coveragerc|pyrightconfig\.json|` +
		`(sitecustomize|pytest|unittest)\.py)$`)
	// sharedSettings say how to build as well, so they count only in part, or for some checks.
	sharedSettings = text.Pattern(`(^|/)(package\.json|Cargo\.toml|go\.mod|pyproject\.toml|setup\.cfg|pom\.xml|build\.gradle(\.kts)?|` +
		`\.npmrc|\.cargo/config(\.toml)?|\.mvn/maven\.config|tsconfig[^/]*\.json|vite\.config\.\w+)$`)
	// recipes are the scripts of make and its like.
	recipes = text.Pattern(`(^|/)((GNUm|[Mm])akefile|\.?[Jj]ustfile|Taskfile\.ya?ml|Rakefile|[^/]*\.mk)$`)
)

func kindOf(file string) kind {
	name, convention := path.Base(file), conventionFor(file)
	switch isCode := code().MatchString(name); {
	case dataFolder().MatchString(file):
		return fixture
	case runnerSettings().MatchString(name), sharedSettings().MatchString(file):
		return setting
	case recipes().MatchString(file):
		return product // unless a check runs it
	case isCode && testFolder().MatchString(file), convention.file != nil && convention.file.MatchString(file):
		return test
	case isCode && convention.file == nil && testName().MatchString(name):
		return test
	case isCode:
		return product
	case testFolder().MatchString(file), fixtureFolder().MatchString(file), fixtureName().MatchString(name) && !prose().MatchString(name):
		return fixture
	}
	return product
}

// foldersAbove ends with ".".
func foldersAbove(file string) (dirs []string) {
	for file != "." && file != "/" {
		file = path.Dir(file)
		dirs = append(dirs, file)
	}
	return dirs
}

func stem(file string) string {
	name := path.Base(file)
	return strings.TrimSuffix(name, path.Ext(name))
}
