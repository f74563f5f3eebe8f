// Command generate writes table.go and LICENSE from the latest release of Pydantic's
// genai-prices. `go generate ./sidecar/internal/agent/price` runs it, and needs npm and Node.js.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const source = "@pydantic/genai-prices"

// dump prints each model with its latest prices. The package holds its data as JavaScript.
const dump = `
const { findProvider } = require("` + source + `");
const models = ["anthropic", "openai", "google"].flatMap((providerId) => findProvider({ providerId }).models);
console.log(JSON.stringify(models.map((model) => ({ ...model, prices: model.prices.at?.(-1).prices ?? model.prices }))));`

// The agent CLIs run the wanted models. The unwanted are retired, or do not write code.
var (
	wanted   = regexp.MustCompile(`^(claude-[a-z]+-|gpt-|gemini-)\d`)
	unwanted = regexp.MustCompile(`^(claude-opus-4-[01]|gpt-[34]|gemini-(1|2\.0))|image|tts|live|audio|chat|embedding|gemini-.*-preview-\d|\d{4}`)
)

type model struct {
	ID         string
	Deprecated bool
	Match      struct{ Or []struct{ Equals string } }
	Prices     struct {
		Input      rate `json:"input_mtok"`
		CacheWrite rate `json:"cache_write_mtok"`
		Cached     rate `json:"cache_read_mtok"`
		Output     rate `json:"output_mtok"`
	}
}

// rate is a number, or has tiers for long prompts.
type rate struct {
	base, long float64
	longFrom   int64
}

func (r *rate) UnmarshalJSON(data []byte) error {
	var tiered struct {
		Base  float64
		Tiers []struct {
			Start int64
			Price float64
		}
	}
	if json.Unmarshal(data, &tiered) != nil {
		err := json.Unmarshal(data, &r.base)
		r.long = r.base
		return err
	}
	r.base, r.long = tiered.Base, tiered.Base
	for _, tier := range tiered.Tiers {
		r.long, r.longFrom = tier.Price, tier.Start
	}
	return nil
}

func main() {
	if err := generate(); err != nil {
		log.Fatal(err)
	}
}

func generate() error {
	dir, err := os.MkdirTemp("", "prices-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var release struct {
		Version string
		Time    map[string]string
	}
	var models []model
	if err := run(dir, &release, "npm", "view", "--json", source); err != nil {
		return err
	}
	if err := run(dir, new(any), "npm", "install", "--json", "--ignore-scripts", "--no-audit", "--prefix=.", source+"@"+release.Version); err != nil {
		return err
	}
	if err := run(dir, &models, "node", "--eval", dump); err != nil {
		return err
	}
	licence, err := os.ReadFile(filepath.Join(dir, "node_modules", source, "LICENSE"))
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile("LICENSE", licence, 0o644), os.WriteFile("table.go", table(models, release.Version, release.Time[release.Version]), 0o644))
}

func run(dir string, answer any, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("%s %s: %w", program, args[0], err)
	}
	return json.Unmarshal(output, answer)
}

func table(models []model, version, released string) []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "// Code generated from Pydantic's genai-prices %s (MIT; see LICENSE). DO NOT EDIT.\n\npackage price\n\n", version)
	fmt.Fprintf(&text, "// Date is the day on which the table's source was released.\nconst Date = \"%.10s\"\n\nvar table = []listing{\n", released)
	var listed []string
	for _, m := range models {
		var names []string
		for _, alias := range append([]struct{ Equals string }{{m.ID}}, m.Match.Or...) {
			spelled := strings.ReplaceAll(alias.Equals, ".", "-")
			if wanted.MatchString(spelled) && !unwanted.MatchString(alias.Equals) && !slices.Contains(listed, spelled) {
				names, listed = append(names, alias.Equals), append(listed, spelled)
			}
		}
		if len(names) == 0 || names[0] != m.ID || m.Deprecated {
			continue
		}
		p := m.Prices
		fmt.Fprintf(&text, "\t{%q, rates{%g, %g, %g, %g}, %d, rates{%g, %g, %g, %g}},\n", strings.Join(names, " "),
			p.Input.base, p.CacheWrite.base, p.Cached.base, p.Output.base, p.Input.longFrom, p.Input.long, p.CacheWrite.long, p.Cached.long, p.Output.long)
	}
	text.WriteString("}\n")
	return text.Bytes()
}
