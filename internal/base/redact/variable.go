package redact

import (
	"slices"
	"strings"
	"unicode"
)

// Words of a variable's name, each between spaces.
const (
	// Programs make these, so their values look random.
	generatedWords = " KEY TOKEN "
	// People may choose these, so any value can be one.
	chosenWords = " SECRET PASSWORD PASSWD PASSPHRASE CREDENTIAL "
	// These name a secret only at the end of a name.
	finalWords = " AUTH AUTHORIZATION PASS PWD PAT SALT COOKIE DSN "
	// At the end of a name, these make it a setting about a secret.
	settingWords = " FILE PATH DIR NAME USER USERNAME HOST DOMAIN EMAIL HEADER PREFIX TYPE ALGORITHM TTL "
	// So do these, unless the value looks random.
	likelySettingWords = " ALGO ARN BACKEND CLASS DRIVER ENCODER ENCODING ENDPOINT ENGINE EXPIRATION EXPIRES EXPIRY FIELD FORMAT HASHER " +
		"LENGTH LIFETIME LOCATION METHOD MODE NAMESPACE POLICY PROJECT PROVIDER REGION ROUTE SCHEME SOURCE STORE STRATEGY TABLE TEMPLATE TIMEOUT VERSION "
	// Before KEY, these make it a key of data and not of a lock.
	dataKeyWords = " CACHE COLUMN FOREIGN GROUP OBJECT PARTITION PROJECT RANGE ROUTING SHARD SORT STORAGE "
)

func among(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// SecretLike reports whether the value of a variable should be redacted: it
// is a URL with a password, or its name speaks of a secret and the value is
// no path, placeholder or ordinary setting.
func SecretLike(name, value string) bool {
	if password, ok := urlPassword(value); ok {
		return distinctive(password)
	}
	if !distinctive(value) || isPath(value) {
		return false
	}
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || slices.Contains(words, "PUBLIC") || slices.Contains(words, "PUBLISHABLE") {
		return false
	}
	if strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://") {
		return slices.Contains(words, "WEBHOOK") || slices.Contains(words, "DSN")
	}
	return namesSecret(words, readsAsWords(value))
}

// namesSecret judges the words of a name. Where they leave it open, the look of the value decides.
func namesSecret(words []string, ordinaryValue bool) bool {
	end := len(words) - 1
	last := words[end]
	isDataKey := last == "KEY" && end > 0 && among(dataKeyWords, words[end-1])
	switch {
	case among(settingWords, last):
		return false
	case ordinaryValue && (isDataKey || among(likelySettingWords, last)):
		return false
	case among(finalWords, last), mentions(words[end:], generatedWords), mentions(words, chosenWords):
		return true
	}
	return mentions(words, generatedWords) && !ordinaryValue
}

// mentions reports whether one of words ends in one of endings, or in its plural.
func mentions(words []string, endings string) bool {
	for ending := range strings.FieldsSeq(endings) {
		endsSo := func(word string) bool { return strings.HasSuffix(strings.TrimSuffix(word, "S"), ending) }
		if slices.ContainsFunc(words, endsSo) {
			return true
		}
	}
	return false
}

// readsAsWords reports whether value is made of words, numbers and short
// abbreviations, as cl100k_base and eu-west-1 are and random text is not.
func readsAsWords(value string) bool {
	const (
		maxAbbreviation = 9  // bytes of a piece with both letters and digits
		maxWord         = 15 // bytes of any other
		maxAbbreviated  = 2  // such pieces
	)
	abbreviations := 0
	for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("-_./:, ", r) }) {
		mixed := strings.ContainsFunc(piece, unicode.IsLetter) && strings.ContainsFunc(piece, unicode.IsDigit)
		if len(piece) > maxWord || (mixed && len(piece) > maxAbbreviation) {
			return false
		}
		if mixed {
			abbreviations++
		}
	}
	return abbreviations <= maxAbbreviated
}
