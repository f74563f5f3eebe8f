package control

import (
	"errors"
	"fmt"
	"strings"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/rules"
)

// keep writes to the config what the approval of a gate is about to grant. The confirmed
// copy gets the same edit, so any other change to the file stays unconfirmed.
func (r *Run) keep(gate string) error {
	need, err := r.openNeed(gate, fmt.Errorf("no gate %q is open; `autodev status` lists those that are", gate))
	if err != nil {
		return err
	}
	grant, ok := rules.GrantIn(need.Action)
	if !ok {
		return errors.New("nothing was approved, as only a grant, such as `allow host NAME`, can be kept; for a command, add a pattern to gateAutoApprove")
	}
	// The config may be shared with people who have another home.
	if inHome, ok := strings.CutPrefix(grant.Value, disk.RealPathOr(proc.Home(r.Env))+"/"); ok {
		grant.Value = "~/" + inHome
	}
	key, item := grant.Setting()
	confirmed, err := r.Confirmed()
	if err != nil {
		return err
	}
	if confirmed[project.ConfigFile], err = project.Allowing(confirmed[project.ConfigFile], key, item); err == nil {
		err = r.Project.Allow(key, item)
	}
	if err != nil {
		return fmt.Errorf("nothing was approved, as the grant cannot be kept: %w", err)
	}
	return r.Confirm(confirmed)
}
