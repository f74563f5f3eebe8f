package forge

import (
	"strings"
	"testing"
)

func TestWhatMarkupHidesIsLeftOut(t *testing.T) {
	for _, source := range []string{
		"seen <!-- HIDDEN -->", "seen\n\n<!--\nHIDDEN\n\nHIDDEN", "seen <?HIDDEN ?> <![CDATA[HIDDEN]]>",
		"seen ![HIDDEN](x.png 'HIDDEN')", `seen <img alt="HIDDEN" src=x>`, `seen <picture><source srcset="HIDDEN">HIDDEN</picture>`,
		`[seen](https://x.test/HIDDEN "HIDDEN")`, "[seen][a]\n\n[a]: x (HIDDEN)\n[//]: # (HIDDEN)", `<a title="HIDDEN">seen</a>`, "seen <HIDDEN>",
		"seen\n\n[^unused]: HIDDEN here", "|seen|\n|-|\n|a|HIDDEN|", "```sh HIDDEN\nseen\n```",
		"<details><summary>seen</summary>\n\nHIDDEN\n\n```\nHIDDEN\n```\n</details>", "seen\n\n<details>\n\nHIDDEN",
		"seen <details><details open></details>HIDDEN</details>", "seen\n<details>\n\n`</details>` HIDDEN",
		`seen <span style="display:none">HIDDEN</span>`, "seen\n<div hidden>\n\nHIDDEN\n</div>", `seen <font color=white>HIDDEN</font>`,
		"seen <sub><sub><sup>HIDDEN</sup></sub></sub>", "seen <script>HIDDEN</script><style>HIDDEN</style><template>HIDDEN</template>", "seen <ruby><rp>HIDDEN</rp></ruby>",
		`seen $\phantom{HIDDEN}$`, "seen $`\\color{white}HIDDEN`$", "seen\n\n$$\nx % HIDDEN\n$$", "seen\n```mermaid\n%% HIDDEN\n```", "seen\n```math\n\\phantom{HIDDEN}\n```",
	} {
		if got := Visible(source); strings.Contains(strings.ToUpper(got), "HIDDEN") || !strings.Contains(got, "seen") {
			t.Errorf("%q gives %q", source, got)
		}
	}
}

func TestWhatAReaderSeesIsKept(t *testing.T) {
	for source, want := range map[string]string{
		"a\u200bb\U000e0049\U000e0067c\u202e\ufe01\U000e0101\u3164\x1b&#x200d;&#xE0041;d `e\u2060f`": "abcd `ef`",
		"# Título\n\nIt costs $5, or $6 at 20%.\n\n1. one\n2. two\n\n- [x] 日本":                       "# Título\n\nIt costs $5, or $6 at 20%.\n\n1. one\n2. two\n\n- [x] 日本",
		"Use `<!-- x -->` if a < b:\n```\n<details>$\\x$\n  two\n```":                                "Use `<!-- x -->` if a < b:\n\n```\n<details>$\\x$\n  two\n```",
		"<details open><summary>Log </summary>all of it</details>":                                   "Log all of it",
		"See https://x.test/a ![a](b)":                                                               "See https://x.test/a [left out: an image]",
	} {
		if got := Visible(source); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}
