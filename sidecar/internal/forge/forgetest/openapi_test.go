package forgetest

import (
	"net/url"
	"testing"
)

func TestTheStandInRefusesWhatGitHubDoesNotDescribe(t *testing.T) {
	d := published()
	create, list := d.Operations["pulls/create"], d.Operations["pulls/list"]
	_, wrongType := d.reply(create, 201, object{"number": "seven"})
	_, unknownField := d.reply(create, 201, object{"colour": "red"})
	_, unknownStatus := d.reply(create, 200, object{})
	for name, err := range map[string]error{
		"a missing field": d.checkRequest(create, nil, object{"head": "a"}), "an unknown parameter": d.checkRequest(list, url.Values{"colour": {"red"}}, nil),
		"a wrong value": d.checkRequest(list, url.Values{"state": {"merged"}}, nil),
		"a wrong type":  wrongType, "an unknown field": unknownField, "an unknown status": unknownStatus,
	} {
		if err == nil {
			t.Errorf("%s passes", name)
		}
	}
}
