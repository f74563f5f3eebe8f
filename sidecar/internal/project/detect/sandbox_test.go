package detect

import (
	"encoding/json"
	"os"
	"testing"
	"testing/fstest"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, all := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, all); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestSandboxHasWhatTheProjectIsSeenToNeed(t *testing.T) {
	home := folderOf(t, map[string]string{".npmrc": "//npm.corp.test/:_authToken=dummy\n", ".m2/settings.xml": "<password>dummy</password>"})
	for want, files := range map[string]map[string]string{
		`{}`: {
			"package-lock.json": `"resolved": "https://registry.npmjs.org/a.tgz", "funding": {"url": "https://sponsor.test"}`,
			"Cargo.lock":        `source = "registry+https://github.com/rust-lang/crates.io-index"`,
			"pom.xml":           "<url>https://home.test</url><distributionManagement><repository><url>https://upload.test</url></repository></distributionManagement>",
			"requirements.txt":  "a==1 # see https://docs.test",
			".npmrc":            "//registry.npmjs.org/:_authToken=${NPM_TOKEN}",
			".env":              "DATABASE_URL=postgres://me:dummy@real.test/db\n# OLD=mysql://localhost/db\nSITE=http://localhost:3000",
			"compose.yml":       "services: [",
		},
		`{"read":["~/.npmrc"],"hosts":["npm.corp.test"],"env":["CORP_TOKEN"]}`: {
			".npmrc": "@corp:registry=https://npm.corp.test/\n//npm.corp.test/:_authToken=${CORP_TOKEN}",
		},
		`{"hosts":["a.test","b.test","c.test","d.test","e.test","f.test","g.test","storage.googleapis.com"],"ports":[4873]}`: {
			"web/yarn.lock":    "resolved \"https://a.test/a.tgz#1\"\nresolved \"http://localhost:4873/b.tgz\"",
			"pnpm-lock.yaml":   "resolution: {tarball: https://b.test/b.tgz}",
			"Cargo.lock":       `source = "git+https://c.test/c#1"`,
			"uv.lock":          `source = { registry = "https://d.test/simple" }`,
			"requirements.txt": "--extra-index-url https://me:dummy@e.test/simple",
			"pom.xml":          "<repositories>\n<repository><id>f</id><url>https://f.test/</url></repository></repositories>",
			"build.gradle.kts": `maven { url = uri("https://g.test") }`,
			"go.sum":           "",
		},
		`{"ports":[3307,5432,5433,6380]}`: {
			".env": `DATABASE_URL="postgresql://me:dummy@localhost/db"`,
			"docker-compose.yml": `services:
  app: {build: ., ports: ["3000:3000"]}
  db: {image: "postgres:16", ports: ["127.0.0.1:5433:5432", 9000]}
  cache: {image: redis, ports: ["${PORT:-6380}:6379"]}
  old: {image: mysql, ports: [{target: 3306, published: 3307}]}`,
		},
	} {
		if got, _ := json.Marshal(Sandbox(folderOf(t, files), home)); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
