package search

import (
	_ "embed"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	porter2 "github.com/blevesearch/snowballstem/english"
	lru "github.com/hashicorp/golang-lru/v2"
)

var (
	//go:embed english/acronyms.txt
	acronymsText string
	//go:embed english/forms.txt
	formsText string
	//go:embed english/stopwords.txt
	stopwordsText string
	//go:embed english/verbs.txt
	verbsText string
	//go:embed english/thesaurus.txt
	thesaurusText string
)

// A lexicon is what search knows of English, and none of it is about one API.
// A phrase in it is the stems of its words, joined by spaces.
type lexicon struct {
	acronyms  map[string][]string // by lower-case word
	forms     map[string]string   // by lower-case word
	stopwords map[string]bool     // by lower-case word
	verbs     map[string]action   // by phrase
	plain     map[string]bool     // by stem
	synonyms  map[string][]string

	// stemmed spares the stemmer, which would be a large part of a search's time.
	stemmed *lru.Cache[string, string]
}

// longestPhrase is the most words that a phrase of the lexicon has.
const longestPhrase = 3

var english = sync.OnceValue(func() *lexicon {
	l := &lexicon{
		acronyms: map[string][]string{}, forms: map[string]string{}, stopwords: map[string]bool{},
		verbs: map[string]action{}, plain: map[string]bool{}, synonyms: map[string][]string{},
	}
	const cachedStems = 1 << 13
	l.stemmed, _ = lru.New[string, string](cachedStems) // Only a size below one fails.
	for line := range entries(acronymsText) {
		acronym, long, _ := strings.Cut(line, ": ")
		l.acronyms[acronym], l.acronyms[acronym+"s"] = strings.Fields(long), strings.Fields(long)
	}
	for line := range entries(formsText) {
		l.addForms(line)
	}
	for line := range entries(stopwordsText) {
		for word := range strings.FieldsSeq(line) {
			l.stopwords[word] = true
		}
	}
	for line := range entries(verbsText) {
		l.addVerbs(line)
	}
	for line := range entries(thesaurusText) {
		l.addSynonyms(line)
	}
	return l
})

// entries yields the lines of a word list that are neither blank nor comments.
func entries(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}

func (l *lexicon) addForms(line string) {
	term, list, _ := strings.Cut(line, ": ")
	forms := strings.Split(list, ", ")
	if !slices.Contains(forms, term) {
		term = snowball(term)
	}
	for _, form := range forms {
		l.forms[form], l.forms[form+"s"] = term, term
	}
}

func (l *lexicon) addVerbs(line string) {
	name, list, _ := strings.Cut(line, ": ")
	for verb := range strings.SplitSeq(list, ", ") {
		if name == "plain" {
			l.plain[l.stem(verb)] = true
		} else {
			l.verbs[l.phrase(verb)] |= actionNames[name]
		}
	}
}

func (l *lexicon) addSynonyms(line string) {
	from, to, oneWay := strings.Cut(line, " > ")
	if !oneWay {
		to = from
	}
	var meanings []string
	for meaning := range strings.SplitSeq(to, ", ") {
		// The index has no stop words, and without its "in", "log in" is another word.
		if !slices.ContainsFunc(strings.Fields(meaning), func(word string) bool { return l.stopwords[word] }) {
			meanings = append(meanings, l.phrase(meaning))
		}
	}
	for said := range strings.SplitSeq(from, ", ") {
		said = l.phrase(said)
		for _, meaning := range meanings {
			if meaning != said && !slices.Contains(l.synonyms[said], meaning) {
				l.synonyms[said] = append(l.synonyms[said], meaning)
			}
		}
	}
}

// stem returns the form that a lower-case word shares with its inflections,
// abbreviations and other spellings.
func (l *lexicon) stem(word string) string {
	if term, ok := l.forms[word]; ok {
		return term
	}
	stem, ok := l.stemmed.Get(word)
	if !ok {
		word = strings.Clone(word) // The cache must not hold on to a whole text.
		stem = snowball(word)
		l.stemmed.Add(word, stem)
	}
	return stem
}

func snowball(word string) string {
	env := snowballstem.NewEnv(word)
	porter2.Stem(env)
	return env.Current()
}

func (l *lexicon) phrase(text string) string {
	parts := strings.Fields(text)
	for i, word := range parts {
		parts[i] = l.stem(word)
	}
	return strings.Join(parts, " ")
}

// stems returns the stems of the words of text that carry meaning.
func (l *lexicon) stems(text string) []string {
	var all []string
	for word := range words(text) {
		for _, word := range l.spellOut(word) {
			if !l.isNoise(word) {
				all = append(all, l.stem(word))
			}
		}
	}
	return all
}

// spellOut returns a word in lower case or, for an acronym, the words that it
// stands for.
func (l *lexicon) spellOut(word string) []string {
	word = strings.ToLower(word)
	if long, ok := l.acronyms[word]; ok {
		return long
	}
	return []string{word}
}

// isNoise reports whether a lower-case word is a stop word or a number.
func (l *lexicon) isNoise(word string) bool {
	return l.stopwords[word] || strings.Trim(word, "0123456789") == ""
}
