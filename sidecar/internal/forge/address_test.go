package forge

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestARemotesAddressNamesItsRepository(t *testing.T) {
	addresses := map[string]string{
		"https://github.com/me/shop":                      "https://github.com/me/shop",
		"https://me:p@ss@code.example.com/me/shop.js.git": "https://code.example.com/me/shop.js",
		"git@github.com:1me/shop.git":                     "https://github.com/1me/shop",
		"ssh://git@github.com:22/me/shop.git/":            "https://github.com/me/shop",
		"/srv/git/shop.git":                               "/",
		"srv/me/shop.git":                                 "/",
	}
	if runtime.GOOS != "windows" {
		bin := t.TempDir()
		if err := os.WriteFile(filepath.Join(bin, "ssh"), []byte("#!/bin/sh\n[ $2 = work ] && echo hostname ssh.github.com\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("PATH", bin)
		addresses["work:me/shop.git"] = "https://github.com/me/shop"
	}
	for address, want := range addresses {
		if got, _ := repositoryAt(t.Context(), address); got.Site+"/"+got.Name != want || strings.Contains(got.Git, "p@ss") {
			t.Errorf("%s is %+v, want %s", address, got, want)
		}
	}
}
