package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
)

// Key is one key of config.json, of a participant's file or of settings.json. It is
// made from a field of the protocol type that the file is read into, and its tags:
//
//	key       its name, if that is not its JSON name; "-" for a field that is no key
//	default   its value when the file leaves it out
//	required  "true" refuses a key that is absent or blank
//	choices   the only values of a string, parted by spaces
//	min, max  the bounds of a number; by default 0, or 1 for a whole number, and a billion
//	valid     the sort of value, from the list in constrain
//	off       lets a string be a boolean: false stands for this value, and true for the default
//
// The tags of a list apply to each item.
type Key struct {
	Name  string
	Field reflect.StructField
	// Keys are those of an object, or of each object in a list.
	Keys     []Key
	Required bool
	Choices  []string
	Min, Max float64
	Off      string

	// owner names the type that has the field.
	owner string
	// vet refuses a string, and tidy gives one that it accepts its usual spelling.
	vet  func(string) error
	tidy func(string) string
}

// Keys lists the keys of a file that is read into a T.
func Keys[T any]() []Key { return slices.Clone(keysOf(reflect.TypeFor[T]())) }

// knownKeys holds the keys of each type, as the confirmed files are parsed before every step.
var knownKeys sync.Map

func keysOf(owner reflect.Type) (keys []Key) {
	if known, ok := knownKeys.Load(owner); ok {
		return known.([]Key)
	}
	if owner.Kind() == reflect.Slice {
		return keysOf(owner.Elem())
	}
	if owner.Kind() != reflect.Struct {
		return nil
	}
	for field := range owner.Fields() {
		key := Key{Name: cmp.Or(field.Tag.Get("key"), jsonName(field)), Field: field, Keys: keysOf(field.Type), owner: owner.Name()}
		if key.constrain(field.Tag); key.Name != "-" {
			keys = append(keys, key)
		}
	}
	knownKeys.Store(owner, keys)
	return keys
}

func (k *Key) constrain(tag reflect.StructTag) {
	// Upper bounds keep every time within a time.Duration, and every count in an int.
	const minTime, yearInMin, maxNumber = 0.001, 365 * 24 * 60, 1e9
	k.Required, k.Choices, k.Max = tag.Get("required") == "true", strings.Fields(tag.Get("choices")), maxNumber
	k.Off = tag.Get("off")
	if k.Kind() == reflect.Int {
		k.Min = 1
	}
	switch valid := tag.Get("valid"); valid {
	case "":
	case "minutes":
		k.Min, k.Max = minTime, yearInMin
	case "seconds":
		k.Min, k.Max = minTime, yearInMin*60
	case "line":
		k.vet = vetOneLine
	case "regexp":
		k.vet = vetRegexp
	case "inside":
		k.vet = vetInside
	case "host":
		k.vet = vetHost
	case "lowercase":
		k.tidy = strings.ToLower
	case "name":
		k.vet = vetMachineName
	case "participant":
		k.tidy = canonicalName
	case "account":
		k.vet, k.tidy = vetAccountName, AccountName
	case "provider":
		k.Choices = providers()
	default:
		panic("unknown sort of value: " + valid)
	}
	// A bound that has no tag stays as it is.
	_, _ = fmt.Sscan(tag.Get("min"), &k.Min)
	_, _ = fmt.Sscan(tag.Get("max"), &k.Max)
}

// Find looks a key up by its name, in any letter case.
func Find(keys []Key, name string) (Key, error) {
	var names []string
	for _, key := range keys {
		if strings.EqualFold(key.Name, name) {
			return key, nil
		}
		names = append(names, key.Name)
	}
	return Key{}, errors.New(unknown("key", name, names))
}

// Kind is that of the key's field, and Invalid for the zero Key.
func (k Key) Kind() reflect.Kind {
	if k.Field.Type == nil {
		return reflect.Invalid
	}
	return k.Field.Type.Kind()
}

// About is the comment on the key's field.
func (k Key) About() string {
	return protocolSchema().Defs[k.owner].Properties[jsonName(k.Field)].Description
}

var protocolSchema = sync.OnceValue(func() (schema struct {
	Defs map[string]struct {
		Properties map[string]struct{ Description string }
	} `json:"$defs"`
}) {
	_ = json.Unmarshal([]byte(protocol.Schema), &schema) // It is generated, and a test checks it.
	return schema
})

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func vetRegexp(pattern string) error {
	// In JSON "\b" is a backspace, which would compile and never match.
	if strings.ContainsRune(pattern, '\b') {
		return errors.New(`holds a backspace; write a word boundary as \\b`)
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return fmt.Errorf(`is not a regular expression (%.120s); put \\ before a character that is meant literally`, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return nil
}

var hostPattern = text.Pattern(`^(\*|(\*\.)?[\w-]+(\.[\w-]+)*(:\d+)?)$`)

func vetHost(host string) error {
	if !hostPattern().MatchString(host) {
		return errors.New("must be a name such as api.example.com or *.example.com, with no https:// or path")
	}
	return nil
}

func vetInside(path string) error {
	if !filepath.IsLocal(path) {
		return errors.New("must be a path inside the project, relative to its folder")
	}
	return vetOneLine(path)
}

func vetOneLine(text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }) {
		return errors.New("must be one line of printable text")
	}
	return nil
}

func (k Key) readString(text string) (string, error) {
	if k.Required && strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("%q has a blank value; fill it in or remove it", k.Name)
	}
	if len(k.Choices) > 0 {
		if choice := strings.ToLower(strings.TrimSpace(text)); slices.Contains(k.Choices, choice) {
			return choice, nil
		}
		return "", errors.New(unknown(k.Name, text, k.Choices))
	}
	if k.vet != nil {
		if err := k.vet(text); err != nil {
			return "", fmt.Errorf("%q %w", k.Name, err)
		}
	}
	if k.tidy != nil {
		text = k.tidy(text)
	}
	return text, nil
}
