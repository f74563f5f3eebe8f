package runs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/words"
)

// maxUnsent bounds the alerts that gather while the server cannot be reached.
const maxUnsent = 30

// Pairing is the machine's phone. It is not in settings.json, which may be a link into dotfiles that agents can read.
type Pairing struct {
	Server string `json:"server"`
	// Topic is the credential: whoever knows it gets the buttons.
	Topic string `json:"topic"`
	// Token is the server's access token, if it needs one.
	Token string `json:"token,omitzero"`
	// TokenInButtons means that the server takes no answer without Token.
	TokenInButtons bool `json:"tokenInButtons,omitzero"`
	Approves       bool `json:"approves,omitzero"`
}

// Exists reports whether a phone is paired.
func (p Pairing) Exists() bool { return p.Topic != "" }

// PhoneDir holds the pairing, and each project's Calls.
func PhoneDir(home string) string { return filepath.Join(home, "phone") }

// PairingPath is the record.
func PairingPath(home string) string { return filepath.Join(PhoneDir(home), "pairing.json") }

func lockPhone(home string) string { return filepath.Join(home, "phone.lock") }

// ReadPairing is zero if no phone is paired.
func ReadPairing(home string) (Pairing, error) {
	pairing, err := loadIfThere[Pairing](PairingPath(home))
	if err != nil {
		return pairing, fmt.Errorf("%w; pair the phone again with `autodev notify setup`", err)
	}
	return pairing, nil
}

// SetPairing replaces the pairing, or with the zero value ends it. All that the last phone was asked is forgotten.
func SetPairing(home string, pairing Pairing) error {
	lock, err := journal.Lock(lockPhone(home))
	if err != nil {
		return err
	}
	defer lock.Close()
	if !pairing.Exists() {
		return errors.Join(os.RemoveAll(PhoneDir(home)), journal.SyncDir(home))
	}
	// The last pairing stays until it is replaced. A watcher that found none would exit, and not ask the new phone.
	if err := forgetCalls(home); err != nil {
		return err
	}
	return storeInNewFolder(PairingPath(home), pairing)
}

// forgetCalls removes those of every project.
func forgetCalls(home string) error {
	files, err := os.ReadDir(PhoneDir(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		if path := filepath.Join(PhoneDir(home), file.Name()); path != PairingPath(home) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return errors.Join(err, journal.SyncDir(PhoneDir(home)))
}

// Calls is what is under way between one project and the phone.
type Calls struct {
	// Unsent are sent in order.
	Unsent []Notification `json:"unsent,omitzero"`
	// SendError says why the first of them could not be sent.
	SendError string `json:"sendError,omitzero"`
	Asked     []Ask  `json:"asked,omitzero"`
}

// Notification is one message to the phone.
type Notification struct {
	Title   string   `json:"title"`
	Text    string   `json:"text"`
	Buttons []Button `json:"buttons,omitzero"`
	// About is the digest of a need. The notification takes the place of any earlier one about it.
	About string `json:"about,omitzero"`
	// Quiet makes no sound.
	Quiet bool          `json:"quiet,omitzero"`
	TS    protocol.Time `json:"ts"`
}

// Button sends its Token back, which stands for its Request and no other.
type Button struct {
	Label   string           `json:"label"`
	Token   string           `json:"token"`
	Request protocol.Request `json:"request"`
}

// Ask is a need that has been put to the phone. It is kept until the need is closed.
type Ask struct {
	Run     string   `json:"run"`
	Item    string   `json:"item"`
	Digest  string   `json:"digest"`
	Title   string   `json:"title"`
	Buttons []Button `json:"buttons,omitzero"`
	// Pressed is the button whose request has yet to be carried out.
	Pressed *Button `json:"pressed,omitzero"`
}

// Tell adds a notification. Of too many that are about no need, the oldest goes.
func (c *Calls) Tell(n Notification) {
	isAlert := func(n Notification) bool { return n.About == "" }
	if c.Unsent = append(c.Unsent, n); len(c.Unsent) > maxUnsent {
		if i := slices.IndexFunc(c.Unsent, isAlert); i >= 0 {
			c.Unsent = slices.Delete(c.Unsent, i, i+1)
		}
	}
}

// CallsPath is the record. Storing it wakes the project's watcher, or has a supervisor launch one.
func CallsPath(p project.Project) string {
	return filepath.Join(PhoneDir(p.Home()), words.Digest(filepath.Base(p.Dir))+".json")
}

// ReadCalls is empty if the record is damaged, as whatever is open can be asked again.
func ReadCalls(p project.Project) (Calls, error) {
	calls, err := loadIfThere[Calls](CallsPath(p))
	if errors.Is(err, journal.ErrDamaged) {
		return Calls{}, nil
	}
	return calls, err
}

// ErrUnpaired refuses an edit for a phone that is no longer the machine's.
var ErrUnpaired = errors.New("the phone has been unpaired")

// EditCalls stores what edit makes of the record, if it reports a change. No other edit, or pairing, comes between.
func EditCalls(p project.Project, with Pairing, edit func(*Calls) (changed bool)) error {
	lock, err := journal.Lock(lockPhone(p.Home()))
	if err != nil {
		return err
	}
	defer lock.Close()
	if pairing, err := ReadPairing(p.Home()); err != nil || pairing != with {
		return errors.Join(ErrUnpaired, err)
	}
	calls, err := ReadCalls(p)
	if err != nil || !edit(&calls) {
		return err
	}
	return journal.Store(CallsPath(p), calls)
}
