// Package price estimates what tokens cost at their makers' list prices. It knows no program or account.
package price

//go:generate go run ./generate

import (
	"cmp"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

// Tokens is what a request to a model used.
type Tokens struct {
	Model string
	// Input leaves out the tokens that were written to the cache, and those that were read from it.
	Input, CacheWrite, Cached, Output int64
	// Summed means that they are those of several requests, so they say nothing of a prompt's length.
	Summed bool
}

// rates are US dollars for a million tokens. A model with no rate for its cache charges that of input.
type rates struct{ input, cacheWrite, cached, output float64 }

// listing is the prices of the models whose names it holds, parted by spaces.
type listing struct {
	names string
	usual rates
	// longFrom is the length past which a prompt makes its whole request dearer.
	longFrom int64
	long     rates
}

// Guess says how a model with no price was priced. It is zero for one that has a price.
type Guess struct {
	// As is the dearest model of the same maker, or if the maker is not known, of all.
	As         string
	MakerKnown bool
}

// Of is what the tokens cost, in US dollars. The user's own prices come before the table's.
func Of(used Tokens, own []protocol.Price) (float64, Guess) {
	name := plainName(used.Model)
	is := func(listed string) bool { return plainName(listed) == name }
	if i := slices.IndexFunc(own, func(p protocol.Price) bool { return is(p.Model) }); i >= 0 {
		return listing{usual: rates{input: own[i].Input, cached: own[i].Cached, output: own[i].Output}}.charge(used), Guess{}
	}
	if i := slices.IndexFunc(table, func(l listing) bool { return slices.ContainsFunc(strings.Fields(l.names), is) }); i >= 0 {
		return table[i].charge(used), Guess{}
	}
	// Agents resend their history with each request, so a model with no cache is none of theirs.
	rivals := slices.DeleteFunc(slices.Clone(table), func(l listing) bool { return l.usual.cached == 0 })
	maker, _, _ := strings.Cut(name, "-")
	byOther := func(l listing) bool { return !strings.HasPrefix(l.names, maker+"-") }
	makerKnown := slices.ContainsFunc(rivals, func(l listing) bool { return !byOther(l) })
	if makerKnown {
		rivals = slices.DeleteFunc(rivals, byOther)
	}
	dearest := slices.MaxFunc(rivals, func(a, b listing) int { return cmp.Compare(a.charge(used), b.charge(used)) })
	return dearest.charge(used), Guess{As: strings.Fields(dearest.names)[0], MakerKnown: makerKnown}
}

func (l listing) charge(used Tokens) float64 {
	r := l.usual
	if l.longFrom > 0 && !used.Summed && used.Input+used.CacheWrite+used.Cached > l.longFrom {
		r = l.long
	}
	return (float64(used.Input)*r.input + float64(used.CacheWrite)*cmp.Or(r.cacheWrite, r.input) +
		float64(used.Cached)*cmp.Or(r.cached, r.input) + float64(used.Output)*r.output) / 1e6
}

// trimmings are what a reseller, a date or a variant adds to a model's name, as in us.anthropic.claude-haiku-4-5-20251001-v1:0.
var trimmings = text.Pattern(`^.*(/|anthropic\.)|([-@]\d{8}|-\d{4}-\d\d-\d\d|-v\d+(:\d+)?|\[\w+\]|-latest|-preview|-customtools)+$`)

func plainName(model string) string {
	return strings.ReplaceAll(trimmings().ReplaceAllString(strings.ToLower(model), ""), ".", "-")
}
