package handoff

import "testing"

func TestSecretsAreWithheldWholeAndOtherTextIsKept(t *testing.T) {
	env := []string{"SHOP_TOKEN=an-opaque-value", "USE_TOKEN=true", "PWD=/home/someone/shop"}
	for text, want := range map[string]string{
		"Shopify took shpat_" + "9f3b7c1e5a2d8046bd71c93e0a5f4862 too":                  "Shopify took [withheld] too",
		"I sent an-opaque-value twice":                                                  "I sent [withheld] twice",
		"with sk-ant-" + "dummy-0123456789abcdef as the key":                            "with [withheld] as the key",
		"a\n-----BEGIN EC PRIVATE" + " KEY-----\nAAAA\n-----END EC PRIVATE KEY-----\nb": "a\n[withheld]\nb",
		"it is true that /home/someone/shop has a token":                                "it is true that /home/someone/shop has a token",
	} {
		if got := Withhold(text, env); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
