package repo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"

	"autodev/sidecar/internal/repo/generated"
	"autodev/sidecar/internal/secret"
)

// Settings are small files, and few. The rest of what git ignores is data, which could take all night to read.
const (
	maxSettingsBytes = 256 << 10
	maxFolderEntries = 200
)

// LearnSecrets takes in the secrets of the ignored and left-out files that the last Snapshot found.
func (r *Repo) LearnSecrets(known *secret.Known) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, file := range r.files.LeftOut() {
		if IsSecret(file) {
			r.learnFile(known, file.Path)
		}
	}
	r.learnFrom(known, r.files.Unheld())
}

// LearnSecretsIn takes in the secrets of an environment, and those of each project's
// folder that known has yet to see. It needs no Snapshot, and writes nothing.
func LearnSecretsIn(ctx context.Context, options Options, known *secret.Known, env []string, dirs ...string) (err error) {
	known.LearnEnv(env)
	for _, dir := range dirs {
		if known.IsNew(dir, nil) {
			err = errors.Join(err, learnFolder(ctx, dir, options, known))
		}
	}
	return err
}

func learnFolder(ctx context.Context, dir string, options Options, known *secret.Known) error {
	r, err := Open(ctx, dir, options)
	if err != nil {
		return err
	}
	defer r.Close()
	unheld, err := r.files.FindUnheld(ctx, false)
	r.learnFrom(known, unheld)
	return err
}

func (r *Repo) learnFrom(known *secret.Known, unheld []string) {
	for _, top := range slices.DeleteFunc(unheld, generated.ByName) {
		seen := 0
		_ = fs.WalkDir(os.DirFS(r.Root()), top, func(name string, entry fs.DirEntry, err error) error {
			switch seen++; {
			case err != nil || seen > maxFolderEntries || generated.IsMark(entry.Name()):
				return fs.SkipAll // what cannot be read cannot be printed either
			case entry.IsDir() && generated.ByName(name):
				return fs.SkipDir
			case secret.HoldsSettings(path.Base(name)):
				r.learnFile(known, name)
			}
			return nil
		})
	}
}

func (r *Repo) learnFile(known *secret.Known, name string) {
	file := r.dir.OnDisk(r.dir.Prefix + name)
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsBytes || !known.IsNew(file, [2]int64{info.Size(), info.ModTime().UnixNano()}) {
		return
	}
	content, _ := os.ReadFile(file) // what cannot be read cannot be printed either
	known.LearnFile(name, content)
}
