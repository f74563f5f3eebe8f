package toolchains

import (
	"encoding/base64"
	"fmt"
	"path"
	"strings"
	"unicode"
)

// lockedIn lists the files of a cache that the project's lock files of one name call for.
func (b *builder) lockedIn(name string, files func(lock string) []string) (all []string) {
	for _, lock := range b.files[name] {
		all = append(all, files(readText(lock))...)
	}
	return all
}

// goModules has the private ones too, which Go takes from no proxy.
func goModules(sum string) (files []string) {
	for line := range strings.Lines(sum) {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			continue
		}
		var name strings.Builder
		version, onlyMod := strings.CutSuffix(fields[1], "/go.mod")
		for _, r := range "cache/download/" + fields[0] + "/@v/" + version {
			if unicode.IsUpper(r) {
				name.WriteByte('!')
			}
			name.WriteRune(unicode.ToLower(r))
		}
		if onlyMod {
			files = append(files, name.String()+".mod")
		} else {
			files = append(files, name.String()+".zip", name.String()+".info")
		}
	}
	return files
}

// npmPackages names each by its digest, as npm looks for it.
func npmPackages(lock string) (files []string) {
	for _, rest := range strings.Split(lock, `"sha512-`)[1:] {
		digest, _, _ := strings.Cut(rest, `"`)
		if sum, err := base64.StdEncoding.DecodeString(digest); err == nil && len(sum) > 2 {
			files = append(files, fmt.Sprintf("_cacache/content-v2/sha512/%x/%x/%x", sum[:1], sum[1:2], sum[2:]))
		}
	}
	return files
}

// crates has each one's archive, and its page of a registry's index.
func crates(lock, registry string) (files []string) {
	for _, entry := range strings.Split(lock, "[[package]]")[1:] {
		var name, version string
		if _, err := fmt.Sscanf(strings.Join(strings.Fields(entry), " "), "name = %q version = %q", &name, &version); err != nil || name == "" {
			continue
		}
		page := strings.ToLower(name)
		folder := fmt.Sprint(len(page))
		if len(page) == 3 {
			folder += "/" + page[:1]
		} else if len(page) > 3 {
			folder = page[:2] + "/" + page[2:4]
		}
		files = append(files, path.Join("registry/cache", registry, name+"-"+version+".crate"), path.Join("registry/index", registry, ".cache", folder, page))
	}
	return files
}
