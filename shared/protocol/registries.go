package protocol

import "strings"

// PublicRegistries lists the hosts that every sandbox can reach. They serve packages, and take nothing from someone who has no account.
func PublicRegistries() []string {
	return strings.Fields(`proxy.golang.org sum.golang.org
		registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com npm.jsr.io nodejs.org cdn.playwright.dev
		pypi.org files.pythonhosted.org
		index.crates.io static.crates.io
		repo.maven.apache.org repo1.maven.org maven.google.com dl.google.com
		plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org downloads.gradle.org`)
}
