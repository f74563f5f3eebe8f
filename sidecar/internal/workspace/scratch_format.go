package workspace

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"

	"autodev/sidecar/internal/journal"
)

// An inventory is stored as numbers and counted texts, after a checksum. It is read and
// written for every use, and gob is too slow for that.

const checksumBytes = 4

func inventoryPath(path string) string { return path + ".inventory-1" }

func (in *inventory) store(path string) error {
	data := appendText(make([]byte, checksumBytes, in.bytes+in.bytes/8+checksumBytes), in.SetUpWith)
	data = in.Top.appendTo(data)
	binary.LittleEndian.PutUint32(data, crc32.ChecksumIEEE(data[checksumBytes:]))
	return journal.WriteCache(inventoryPath(path), data)
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendVarint(data, int64(len(text))), text...)
}

func (it *item) appendTo(data []byte) []byte {
	data = appendText(appendText(data, it.Name), it.Version)
	for _, number := range [...]int64{int64(it.Mode), int64(it.From), it.Stamp.Changed, it.Stamp.Size, int64(it.Stamp.Inode), int64(len(it.Items))} {
		data = binary.AppendVarint(data, number)
	}
	for i := range it.Items {
		data = it.Items[i].appendTo(data)
	}
	return data
}

// readInventory gives an empty one in place of one that is missing or damaged.
func readInventory(path string) (in inventory) {
	data, _ := os.ReadFile(inventoryPath(path))
	if len(data) <= checksumBytes || binary.LittleEndian.Uint32(data) != crc32.ChecksumIEEE(data[checksumBytes:]) {
		return in
	}
	r := inventoryReader{data, string(data), checksumBytes}
	in.SetUpWith, in.bytes = r.text(), len(data)
	r.item(&in.Top)
	return in
}

// inventoryReader has the data as a string too, so that the texts share its memory.
type inventoryReader struct {
	data  []byte
	whole string
	at    int
}

func (r *inventoryReader) number() int64 {
	number, size := binary.Varint(r.data[r.at:])
	r.at += size
	return number
}

func (r *inventoryReader) text() string {
	size := int(r.number())
	r.at += size
	return r.whole[r.at-size : r.at]
}

func (r *inventoryReader) item(it *item) {
	it.Name, it.Version, it.Mode, it.From = r.text(), r.text(), fs.FileMode(r.number()), origin(r.number())
	it.Stamp = copyStamp{r.number(), r.number(), uint32(r.number())}
	it.Items = make([]item, r.number())
	for i := range it.Items {
		r.item(&it.Items[i])
	}
}
