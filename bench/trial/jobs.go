//go:build unix

package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"strings"
)

// Each set has a paragraph for each job: its words as a comment, and then SQL over
// the books and mirror.sql that answers the question or makes the change.
//
//go:embed jobs
var sets embed.FS

const preface = `We are Acme. Our code and issues are in the Gitea organization "acme", and our customers, products,
invoices and support tickets are in a database. A ticket may name a repository and an issue number in it.
"Issues" never includes pull requests. "Invoiced" and "sold" leave out draft and void invoices and go by the day of issue.
Days are in UTC. The jobs are independent.

Answer a question with nothing but the values that it asks for, separated by commas, with one row a line
(or rows separated by semicolons). Give money, hours and averages to two decimals, with no units or thousands
separators, months as 2025-03, and repositories without "acme/". When you have made a change, answer "done".
Change nothing that a job does not ask for, and leave out optional fields that it does not mention.
`

type job struct {
	number     int
	words, sql string

	// truth is the rows of a question's answer, or what a change must change.
	truth facts

	calls  []call
	answer string
}

type call struct {
	Job       int             `json:"job"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Result    string          `json:"result"`
	Failed    bool            `json:"failed,omitempty"`
	Changed   facts           `json:"changed,omitempty"`
}

func (j *job) isQuestion() bool { return strings.Contains(j.words, "Answer: ") }

func readJobs(set int) ([]*job, error) {
	text, err := sets.ReadFile(fmt.Sprintf("jobs/%d.sql", set))
	if err != nil {
		return nil, fmt.Errorf("there is no set %d", set)
	}
	var jobs []*job
	for paragraph := range strings.SplitSeq(string(text), "\n\n") {
		words, sql, _ := strings.Cut(paragraph, "\n")
		jobs = append(jobs, &job{number: len(jobs) + 1, words: strings.TrimPrefix(words, "-- "), sql: sql})
	}
	return jobs, nil
}

func describe(jobs []*job) string {
	text := preface
	for _, j := range jobs {
		text += fmt.Sprintf("\n%d. %s\n", j.number, j.words)
	}
	return text
}
