package objects

import (
	"bufio"
	"compress/zlib"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"autodev/sidecar/internal/repo/disk"
)

// stream is an object's content, inflated as it is read. go-git's readers also hash
// it and allocate for it, which takes several times as long for a small object.
type stream struct {
	kind plumbing.ObjectType
	file *os.File
	*inflater
}

// inflater is kept between objects.
type inflater struct {
	zlib            io.ReadCloser
	stored, content *bufio.Reader
}

var inflaters = sync.Pool{New: func() any { return &inflater{stored: bufio.NewReader(nil), content: bufio.NewReader(nil)} }}

// openStream has readHeader take what precedes the content, and give the object's kind.
func openStream(path string, offset int64, readHeader func(*inflater) (plumbing.ObjectType, error)) (*stream, error) {
	file, _, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	s := &stream{file: file, inflater: inflaters.Get().(*inflater)}
	s.stored.Reset(io.NewSectionReader(file, offset, 1<<62))
	if s.kind, err = readHeader(s.inflater); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (i *inflater) begin() (err error) {
	if i.zlib == nil {
		i.zlib, err = zlib.NewReader(i.stored)
	} else {
		err = i.zlib.(zlib.Resetter).Reset(i.stored, nil)
	}
	i.content.Reset(i.zlib)
	return err
}

func (s *stream) Read(into []byte) (int, error) { return s.content.Read(into) }

func (s *stream) Close() error {
	if s.inflater != nil {
		inflaters.Put(s.inflater)
		s.inflater = nil
	}
	return s.file.Close()
}

func streamLoose(path string) (*stream, error) {
	return openStream(path, 0, func(i *inflater) (plumbing.ObjectType, error) {
		if err := i.begin(); err != nil {
			return plumbing.InvalidObject, err
		}
		header, err := i.content.ReadSlice(0)
		if err != nil {
			return plumbing.InvalidObject, err
		}
		kind, _, _ := strings.Cut(string(header), " ")
		return plumbing.ParseObjectType(kind)
	})
}

var errDelta = errors.New("the object is stored as a change to another")

// streamPacked reads only an object that the pack holds whole.
func streamPacked(path string, contents *idxfile.MemoryIndex, hash plumbing.Hash) (*stream, error) {
	offset, err := contents.FindOffset(hash)
	if err != nil {
		return nil, err
	}
	return openStream(path, offset, func(i *inflater) (plumbing.ObjectType, error) {
		const continues = 0x80
		next, err := i.stored.ReadByte()
		kind := plumbing.ObjectType(next >> 4 & 7)
		for err == nil && next&continues != 0 { // the rest of its size
			next, err = i.stored.ReadByte()
		}
		switch {
		case err != nil:
			return kind, err
		case kind.IsDelta():
			return kind, errDelta
		}
		return kind, i.begin()
	})
}

// open finds an object that needs no other to be read. For any other, it returns an error that disk.IsAbsent.
func (s *Store) open(hash plumbing.Hash) (*stream, error) {
	if path, contents := s.packWith(hash, asListed); path != "" {
		if packed, err := streamPacked(path, contents, hash); err == nil {
			return packed, nil
		}
	}
	for _, dir := range append([]string{s.private}, s.gitDirs...) {
		if dir == "" {
			continue
		}
		if loose, err := streamLoose(loosePath(dir, hash)); !disk.IsAbsent(err) {
			return loose, err
		}
	}
	return nil, os.ErrNotExist
}
