package swarm

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
)

// hereOnly is the team as a worker seats it, on the accounts that it offers. Elsewhere it is the team itself.
func (h *host) hereOnly(team protocol.Team) protocol.Team {
	if h.offers == nil {
		return team
	}
	return capacity.Reseat(team, h.offers)
}

// findOffers reads, on a worker, which accounts its owner offers.
func (h *host) findOffers(run string) (err error) {
	if sharing, _ := h.Run.Sharing(run); sharing.Clone != "" {
		h.offers, err = capacity.Machine{Home: h.Run.Project.Home(), Env: h.Env}.Offered()
	}
	return err
}

// trim leaves out of an offer what is not the other machines' to know or to use.
func (h *host) trim(offer protocol.Offer) protocol.Offer {
	if h.fleet == nil {
		return offer
	}
	if h.guest() {
		offer.Lanes, offer.Repos = h.fleet.settings.Worker.Lanes, nil
	}
	for i := range offer.Accounts {
		offer.Accounts[i].Reason, offer.Accounts[i].Fix = "", "" // they quote programs, and name profile folders
	}
	return offer
}
