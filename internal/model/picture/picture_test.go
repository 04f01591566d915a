package picture

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model"
)

// marked is white, with a black top left quarter.
func marked(width, height int) *image.Gray {
	m := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(m, m.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(m, image.Rect(0, 0, width/2, height/2), image.Black, image.Point{}, draw.Src)
	return m
}

func asPNG(m image.Image) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, m)
	return out.Bytes()
}

func asGIF(m image.Image) []byte {
	var out bytes.Buffer
	_ = gif.Encode(&out, m, nil)
	return out.Bytes()
}

func photo(m image.Image, orientation byte) []byte {
	var out bytes.Buffer
	_ = jpeg.Encode(&out, m, nil)
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00"
	return slices.Concat(out.Bytes()[:2], []byte(exif), out.Bytes()[2:])
}

// sent checks what every provider demands, and returns the pixels.
func sent(t *testing.T, got model.Image) image.Image {
	t.Helper()
	data, _ := base64.StdEncoding.DecodeString(got.Data)
	pixels, format, err := image.Decode(bytes.NewReader(data))
	if err != nil || got.Type != "image/"+format || format != "png" && format != "jpeg" || len(data) > maxBytes {
		t.Fatalf("%d bytes of %s, called %s: %v", len(data), format, got.Type, err)
	}
	if size := pixels.Bounds().Size(); size != image.Pt(got.Sent()) || max(size.X, size.Y) > maxSide {
		t.Fatalf("%s has the size %v", got.Label(), size)
	}
	return pixels
}

func TestImagesAreFitted(t *testing.T) {
	noise := image.NewRGBA(image.Rect(0, 0, 700, 700))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	webp, _ := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	for _, tt := range []struct {
		data []byte
		want string
		kept bool
	}{
		{asPNG(marked(40, 20)), "image/png [image: a, 40x20]", true},
		{photo(marked(40, 20), 1), "image/jpeg [image: a, 40x20]", true},
		{asGIF(marked(40, 20)), "image/png [image: a, 40x20]", false},
		{webp, "image/png [image: a, 1x1]", false},
		{asPNG(marked(4000, 100)), "image/png [image: a, 4000x100, shown at 2000x50]", false},
		{asPNG(marked(1, 9000)), "image/png [image: a, 1x9000, shown at 1x2000]", false},
		{asPNG(noise), "image/jpeg [image: a, 700x700]", false},
	} {
		got, err := Read("a", bytes.NewReader(tt.data))
		if err != nil || got.Type+" "+got.Label() != tt.want || tt.kept != (got.Data == base64.StdEncoding.EncodeToString(tt.data)) {
			t.Fatalf("got %s %s, %v; want %s", got.Type, got.Label(), err, tt.want)
		}
		sent(t, got)
	}
}

func TestPhotosAreSetUpright(t *testing.T) {
	// Where the stored top left corner belongs, by Exif's numbers.
	corners := []image.Point{{4, 4}, {60, 4}, {60, 28}, {4, 28}, {4, 4}, {28, 4}, {28, 60}, {4, 60}}
	for i, corner := range corners {
		got, err := Read("a", bytes.NewReader(photo(marked(64, 32), byte(i+1))))
		if err != nil {
			t.Fatal(err)
		}
		shade := color.GrayModel.Convert(sent(t, got).At(corner.X, corner.Y)).(color.Gray)
		if shade.Y > 30 || (got.Width == 32) != (i >= 4) {
			t.Errorf("orientation %d gives %s, with %v at %v", i+1, got.Label(), shade, corner)
		}
	}
}

func TestAPNGWithDamagedMetadataIsMended(t *testing.T) {
	const header = 33
	good := asPNG(marked(40, 20))
	got, err := Read("a", bytes.NewReader(slices.Concat(good[:header], []byte("\x00\x00\x00\x02iCCPxx1234"), good[header:])))
	if err != nil || got.Data != base64.StdEncoding.EncodeToString(good) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhiteStaysWhiteInALossyWebP(t *testing.T) {
	images, err := Load([]string{"data:image/webp;base64,UklGRiQAAABXRUJQVlA4IBgAAAAwAQCdASoEAAQAAUAmJaQAA3AA/vz0AAA="})
	if err != nil {
		t.Fatal(err)
	}
	if shade := color.GrayModel.Convert(sent(t, images[0]).At(1, 1)).(color.Gray); shade.Y < 253 {
		t.Errorf("white became %v", shade)
	}
}

func TestBadImagesAreRefused(t *testing.T) {
	good := asPNG(marked(40, 20))
	bomb := slices.Clone(good)
	binary.BigEndian.PutUint64(bomb[16:], 60_000<<32|60_000)
	binary.BigEndian.PutUint32(bomb[29:], crc32.ChecksumIEEE(bomb[12:29]))
	for want, data := range map[string][]byte{
		"60000x60000 pixels": bomb, "damaged": good[:len(good)-20], "not a PNG": []byte("<svg/>"), "limit of 32": make([]byte, maxFile+1),
	} {
		if _, err := Read("a", bytes.NewReader(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(asPNG(marked(4, 2)))
	f.Add(asGIF(marked(4, 2)))
	f.Add(photo(marked(4, 2), 6))
	f.Fuzz(func(t *testing.T, data []byte) {
		orientationOf(data)
		if got, err := Read("a", bytes.NewReader(data)); err == nil {
			sent(t, got)
		}
	})
}

func BenchmarkPhoto(b *testing.B) {
	data := photo(image.NewYCbCr(image.Rect(0, 0, 4032, 3024), image.YCbCrSubsampleRatio420), 6)
	for b.Loop() {
		if _, err := Read("a", bytes.NewReader(data)); err != nil {
			b.Fatal(err)
		}
	}
}
