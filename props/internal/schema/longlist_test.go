package schema

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type listFile struct {
	Head  *listItem  `json:"head"`
	Items []listItem `json:"items"`
	Tail  *listItem  `json:"tail"`
}

type listItem struct {
	Name    string  `json:"name" snag:"optional,short"`
	Numbers []int64 `json:"numbers"`
	Line    int     `snag:"line"`
}

func (f *listFile) Validate() error {
	at := slices.IndexFunc(f.Items, func(item listItem) bool { return item.Name == "bad" })
	if at >= 0 {
		return &FieldError{Key: "items", Item: at, Err: errors.New("is bad")}
	}
	return nil
}

// inPieces decodes a text whose list is cut after every item or so.
func inPieces(text string, size int) (f listFile, err error) {
	defer func(usual int) { pieceSize = usual }(pieceSize)
	pieceSize = size
	err = Decode("file", []byte(text), &f)
	return f, err
}

var cuttable = []string{
	"head: &h {name: h}\nitems:\n  - a\n  # note\n\n  - name: b\n    numbers:\n    - 1\n    - 2\n  - *h\n  - &c {name: c, numbers: [1, 2]}\n  - d\n  - *c\ntail: t\n",
	"---\nitems:\n- a\n-\n  name: |\n    - b\n- name: \"c, ]\"\n- d",
	"items:\r\n  - a\r\n  - b\r\n  - bad\r\n  - d\r\n",
	`{"head":{"name":"[h"},"items":[{"name":"a\",]"},{"name":"b","numbers":[1,2]},{"name":"c"}],"tail":{"name":"t"}}`,
	"{\n \"items\": [\n  {\"name\": \"a\"},\n  {\n   \"name\": \"bad\"\n  },\n  {\"name\": \"c\"}\n ]\n}\n",
	"items: [a, # one, ]\n  &b b, *b,\n  {name: c},\n]\ntail: t\n",
}

func TestALongListIsReadInPiecesHoweverItIsWritten(t *testing.T) {
	defer func(usual int) { pieceSize = usual }(pieceSize)
	pieceSize = 1
	for _, text := range cuttable {
		long := findLongList([]byte(text))
		require.NotNil(t, long, text)
		assert.NotErrorIs(t, decode("file", []byte(text), long, reflect.ValueOf(&listFile{}).Elem()), errMiscut, text)
	}
}

func TestReadingInPiecesGivesWhatReadingWholeDoes(t *testing.T) {
	misleading := []string{
		"items:\n- \"a\n- b\"\n- c\n- d\n", "items: ['a, b', 'c]', d, e]\n", "head: |\n  - a\n  - b\n  - c\n",
		"head: &x h\nitems:\n- &x a\n- b\n- c\ntail: *x\n", "items:\n- a\n- b\n- c\n---\nhead: h\n", "items:\n- a\n- b\n- *unknown\n",
		"items:\n- a\n- b\n- {name: c\n- d\n", "items:\n- a\n- b\n- {nme: c}\n", "items: [a, b,, c]\n",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range slices.Concat(cuttable, misleading) {
		for try := range 150 {
			changed := text
			if try > 0 {
				at := random.IntN(len(text))
				changed = text[:at] + []string{"", "\n", " ", ",", "\"", "'", "#", "- ", "]", "[", "}", ": "}[random.IntN(12)] + text[at+random.IntN(2):]
			}
			whole, wholeErr := inPieces(changed, len(changed))
			cut, cutErr := inPieces(changed, 1+try%3*5)
			switch {
			case wholeErr == nil:
				require.NoError(t, cutErr, changed)
				require.Equal(t, whole, cut, changed)
			case try > 0 && strings.Contains(wholeErr.Error(), "not YAML"):
				require.Error(t, cutErr, changed) // a bad value before the bad syntax may be reported instead
			default:
				require.Equal(t, wholeErr, cutErr, changed)
			}
		}
	}
}
