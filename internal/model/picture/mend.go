package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"unicode"
)

// withoutBadMetadata leaves out of a PNG each optional chunk whose checksum is wrong.
// Browsers pass over those, but stricter decoders refuse the whole file.
func withoutBadMetadata(data []byte) []byte {
	const signature, framing = "\x89PNG\r\n\x1a\n", 12
	rest, isPNG := bytes.CutPrefix(data, []byte(signature))
	if !isPNG {
		return data
	}
	kept := []byte(signature)
	for len(rest) >= framing && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-framing) {
		end := int(binary.BigEndian.Uint32(rest)) + framing
		optional := unicode.IsLower(rune(rest[4]))
		if !optional || crc32.ChecksumIEEE(rest[4:end-4]) == binary.BigEndian.Uint32(rest[end-4:]) {
			kept = append(kept, rest[:end]...)
		}
		rest = rest[end:]
	}
	return append(kept, rest...)
}

// widenRange corrects the colours of a lossy WebP. It stores them in the narrow range
// of video, which package image takes for the full one, so that white would be grey.
func widenRange(pixels image.Image) {
	if withAlpha, ok := pixels.(*image.NYCbCrA); ok {
		pixels = &withAlpha.YCbCr
	}
	planes, lossy := pixels.(*image.YCbCr)
	if !lossy {
		return
	}
	widen := func(plane []uint8, from, to, steps int) {
		for i, value := range plane {
			plane[i] = uint8(min(max(to+(int(value)-from)*255/steps, 0), 255))
		}
	}
	widen(planes.Y, 16, 0, 219)
	widen(planes.Cb, 128, 128, 224)
	widen(planes.Cr, 128, 128, 224)
}
