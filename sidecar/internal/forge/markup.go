package forge

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdown "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

// Visible is the text that a reader sees of Markdown on a forge's page, and no more. It renders the
// page and reads that, so whatever the markup hides is left out: comments, attributes such as
// alt texts and titles, where links lead, unused definitions, and all that is collapsed, styled or drawn.
func Visible(source string) string {
	var page bytes.Buffer
	renderer := goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone)), extension.TaskList, extension.Footnote),
		goldmark.WithRendererOptions(markdown.WithUnsafe()),
	)
	_ = renderer.Convert([]byte(source), &page) // A buffer takes all that is written.
	root, err := html.Parse(&page)
	if err != nil {
		return leftOut("markup that is nested too deeply")
	}
	return strings.TrimSpace(textOf(root))
}

// shownElements are those whose text a reader sees. That of any other is left out.
var shownElements = strings.Fields(`html body a abbr b blockquote br cite code dd del details dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i input ins
	kbd li mark ol p pre q s samp small span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var`)

var (
	// drawn matches the class of a code block that becomes a picture, in which the source is not seen.
	drawn = text.Pattern(`(?i)^(language-)?(mermaid|math|geojson|topojson|stl)\b`)
	// formula matches mathematics with a command, which may be one that hides, or with a comment.
	formula = text.Pattern(`\$\$[^$]*[\\%][^$]*\$\$|\$[^\s$\d][^$]*[\\%][^$]*\$|\$[\\%][^$]*\$|\$\d[^$]*\\[^$]*\$`)
)

func leftOut(what string) string { return "[left out: " + what + "]" }

func attribute(n *html.Node, name string) (value string, has bool) {
	at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if at < 0 {
		return "", false
	}
	return n.Attr[at].Val, true
}

func has(n *html.Node, name string) bool {
	_, found := attribute(n, name)
	return found
}

func shrinks(n *html.Node) bool { return n.Data == "sub" || n.Data == "sup" || n.Data == "small" }

// hiddenAs says what an element is, if its text cannot be counted on to be seen.
func hiddenAs(n *html.Node) string {
	class, _ := attribute(n, "class")
	lang, _ := attribute(n, "lang")
	switch {
	case n.Data == "img":
		return "an image"
	case drawn().MatchString(class), drawn().MatchString(lang):
		return "a diagram"
	case has(n, "style"), has(n, "hidden"), has(n, "aria-hidden"), !slices.Contains(shownElements, n.Data),
		shrinks(n) && slices.ContainsFunc(slices.Collect(n.Ancestors()), shrinks):
		return "markup"
	}
	return ""
}

func textOf(n *html.Node) string {
	switch {
	case n.Type == html.TextNode:
		return plain(n.Data)
	case n.Type == html.DocumentNode:
		return textIn(n)
	case n.Type != html.ElementNode, n.Data == "head":
		return ""
	case hiddenAs(n) != "":
		return leftOut(hiddenAs(n))
	case n.Data == "details" && !has(n, "open"):
		for child := range n.ChildNodes() {
			if child.Type == html.ElementNode && child.Data == "summary" {
				return textOf(child) + " " + leftOut("collapsed text") + "\n"
			}
		}
		return leftOut("collapsed text") + "\n"
	}
	return marked(n, textIn(n))
}

func textIn(n *html.Node) string {
	var all strings.Builder
	hasDollars := false
	for child := range n.ChildNodes() {
		text := textOf(child)
		if child.Type == html.TextNode && strings.TrimSpace(text) == "" && slices.Contains([]string{"ul", "ol", "table", "thead", "tbody", "tr"}, n.Data) {
			continue
		}
		hasDollars = hasDollars || child.Type == html.TextNode && strings.Contains(text, "$")
		all.WriteString(text)
	}
	if !hasDollars || isCode(n) || slices.ContainsFunc(slices.Collect(n.Ancestors()), isCode) {
		return all.String()
	}
	return formula().ReplaceAllLiteralString(all.String(), leftOut("a formula"))
}

func isCode(n *html.Node) bool { return n.Data == "pre" || n.Data == "code" }

// marked keeps the shape of an element, as Markdown.
func marked(n *html.Node, text string) string {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return strings.Repeat("#", int(n.Data[1]-'0')) + " " + text + "\n"
	case "p", "div", "tr", "br", "hr", "dt", "dd":
		return text + "\n"
	case "td", "th":
		return "| " + text + " "
	case "pre":
		return "```\n" + strings.TrimRight(text, "\n") + "\n```\n"
	case "code":
		if n.Parent.Data != "pre" {
			return "`" + text + "`"
		}
	case "blockquote":
		return "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ") + "\n"
	case "li":
		return bullet(n) + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	case "input":
		if has(n, "checked") {
			return "[x]"
		}
		return "[ ]"
	}
	return text
}

func bullet(item *html.Node) string {
	if item.Parent.Data != "ol" {
		return "- "
	}
	number := 1
	for before := item.PrevSibling; before != nil; before = before.PrevSibling {
		if before.Type == html.ElementNode {
			number++
		}
	}
	return strconv.Itoa(number) + ". "
}

// plain drops the characters that take no room, or that steer what is shown.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t', ' ' <= r && r <= '~':
			return r
		case !unicode.IsGraphic(r), unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		return r
	}, text)
}

func oneLine(text string) string { return words.Flat(plain(text)) }

var (
	closing = text.Pattern(`(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(:?\s+)([\w./-]*#\d|GH-\d|https?://)`)
	mention = text.Pattern(`(^|\W)@(\w)`)
	command = text.Pattern(`(?m)^([ \t]*)/`)
)

// ClosingNothing rewords what a forge would take as an order to close an issue.
func ClosingNothing(text string) string { return closing().ReplaceAllString(text, "$1${2}issue $3") }

// Inert makes an agent's words fit to post under the user's name: they close
// no issue, call on no person or bot, load no image and hide nothing.
func Inert(text string) string {
	text = mention().ReplaceAllString(ClosingNothing(plain(text)), "$1@\u200b$2")
	return strings.NewReplacer("<", "<\u200b", "![", "!\u200b[").Replace(command().ReplaceAllString(text, "$1\u200b/"))
}
