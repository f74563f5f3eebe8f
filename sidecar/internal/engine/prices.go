package engine

import (
	"cmp"
	"sync"

	"autodev/sidecar/internal/agent/price"
)

// priceList prices a turn's tokens. It is safe for concurrent use.
func (t *turn) priceList() func(price.Tokens) float64 {
	config := t.team.Config
	var told sync.Once
	return func(used price.Tokens) float64 {
		usd, guess := price.Of(used, config.Prices)
		switch {
		case guess.As == "":
		case config.MaxCostUSD > 0:
			told.Do(func() {
				t.note("AutoDev's prices of %s have none for %.80s, so maxCostUsd counts it as the dearest, %s. To correct that, add it to prices in .autodev/config.json.",
					price.Date, cmp.Or(used.Model, t.launch.Name+"'s model"), guess.As)
			})
		case !guess.MakerKnown:
			return 0 // It may well be free, and no limit rests on the figure.
		}
		return usd
	}
}
