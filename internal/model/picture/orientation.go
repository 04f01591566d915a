package picture

import (
	"bytes"
	"encoding/binary"
	"image"

	"golang.org/x/image/math/f64"
)

// An orientation is the matrix that sets a photo upright. A camera stores the
// pixels as its sensor lay, and says in the Exif data how it was held.
type orientation struct{ xx, xy, yx, yy float64 }

var upright = orientation{1, 0, 0, 1}

// orientations are in the order of their numbers in Exif, from 1.
var orientations = [...]orientation{
	{1, 0, 0, 1}, {-1, 0, 0, 1}, {-1, 0, 0, -1}, {1, 0, 0, -1},
	{0, 1, 1, 0}, {0, -1, 1, 0}, {0, -1, -1, 0}, {0, 1, -1, 0},
}

// orientationOf reads the first table of a JPEG's Exif data.
func orientationOf(jpeg []byte) orientation {
	const headerSize, entrySize, orientationTag = 8, 12, 0x0112
	_, exif, _ := bytes.Cut(jpeg, []byte("Exif\x00\x00"))
	if len(exif) < headerSize {
		return upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	table := exif[min(order.Uint32(exif[4:]), uint32(len(exif)-2)):]
	count := order.Uint16(table)
	for entry := table[2:]; count > 0 && len(entry) >= entrySize; entry = entry[entrySize:] {
		number := int(order.Uint16(entry[8:]))
		if order.Uint16(entry) == orientationTag && number >= 1 && number <= len(orientations) {
			return orientations[number-1]
		}
		count--
	}
	return upright
}

// size is that of stored pixels once they are upright.
func (o orientation) size(stored image.Point) image.Point {
	if o.xx == 0 {
		return image.Pt(stored.Y, stored.X)
	}
	return stored
}

// onto maps stored pixels to an upright canvas, centre on centre.
func (o orientation) onto(stored image.Rectangle, canvas image.Point) f64.Aff3 {
	full := o.size(stored.Size())
	scaleX := float64(canvas.X) / float64(full.X)
	scaleY := float64(canvas.Y) / float64(full.Y)
	centreX := float64(stored.Min.X+stored.Max.X) / 2
	centreY := float64(stored.Min.Y+stored.Max.Y) / 2
	return f64.Aff3{
		scaleX * o.xx, scaleX * o.xy, float64(canvas.X)/2 - scaleX*(o.xx*centreX+o.xy*centreY),
		scaleY * o.yx, scaleY * o.yy, float64(canvas.Y)/2 - scaleY*(o.yx*centreX+o.yy*centreY),
	}
}
