package sandbox

import "errors"

var mechanisms = []candidate{{"Windows", func() (Mechanism, error) {
	return Mechanism{Fix: "run AutoDev in WSL 2, with bubblewrap installed there"}, errors.New("AutoDev has no mechanism for it")
}}}

var stages map[string]stage

func keepInherited() {}

func userCanWrite(string) bool { return false }
