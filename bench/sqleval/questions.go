//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The documents were written for the sample that these draw.
const seed, sampleSize, population = 1, 100, 314

var questionFiles = []string{"questions_gen_postgres", "instruct_basic_postgres", "instruct_advanced_postgres"}

// A question is one row of sql-eval.
type question struct {
	// id is the file's name and the row's number, from 1 after the header.
	id string

	database, text, gold string
}

// drawSample returns the sampled questions in the files' order.
func drawSample(checkout string) ([]question, error) {
	var all []question
	for _, name := range questionFiles {
		questions, err := readQuestions(checkout, name)
		if err != nil {
			return nil, err
		}
		all = append(all, questions...)
	}
	if len(all) != population {
		return nil, fmt.Errorf("%s has %d questions, not %d: check out the commit that the usage names", checkout, len(all), population)
	}
	drawn := rand.New(rand.NewPCG(seed, 0)).Perm(population)[:sampleSize]
	slices.Sort(drawn)
	var sample []question
	for _, i := range drawn {
		sample = append(sample, all[i])
	}
	return sample, nil
}

func readQuestions(checkout, name string) ([]question, error) {
	text, err := os.ReadFile(filepath.Join(checkout, "data", name+".csv"))
	if err != nil {
		return nil, err
	}
	records := splitCSV(string(text))
	var questions []question
	for row := 1; row < len(records); row++ {
		cells := map[string]string{}
		for i, cell := range records[row][:min(len(records[row]), len(records[0]))] {
			cells[records[0][i]] = cell
		}
		questions = append(questions, question{
			id:       fmt.Sprintf("%s:%d", name, row),
			database: cells["db_name"], text: cells["question"], gold: cells["query"],
		})
	}
	return questions, nil
}

var csvCell = regexp.MustCompile(`(?:"((?:[^"]|"")*)")?([^,\r\n]*)(,|\r?\n)`)

// splitCSV reads as Python does, where a stray quote ends the quoting but not the cell.
// The files have such quotes, and encoding/csv would shift the cells after them.
func splitCSV(text string) (records [][]string) {
	var record []string
	for _, cell := range csvCell.FindAllStringSubmatch(strings.TrimSpace(text)+"\n", -1) {
		record = append(record, strings.ReplaceAll(cell[1], `""`, `"`)+cell[2])
		if cell[3] != "," {
			records, record = append(records, record), nil
		}
	}
	return records
}

var columnChoice = regexp.MustCompile(`\{([^{}]+)\}`)

// goldStatements spells out the statements that sql-eval accepts. Semicolons part them,
// "{a, b}" is any of those columns but at least one, and "GROUP BY {}" repeats the choice.
func goldStatements(gold string) []string {
	var statements []string
	for statement := range strings.SplitSeq(gold, ";") {
		if strings.TrimSpace(statement) == "" {
			continue
		}
		choice := columnChoice.FindStringSubmatch(statement)
		if choice == nil {
			statements = append(statements, statement)
			continue
		}
		columns := strings.Split(choice[1], ",")
		for subset := 1; subset < 1<<len(columns); subset++ {
			var chosen []string
			for i, column := range columns {
				if subset>>i&1 == 1 {
					chosen = append(chosen, strings.TrimSpace(column))
				}
			}
			list := strings.Join(chosen, ", ")
			statements = append(statements, strings.NewReplacer(choice[0], list, "{}", list).Replace(statement))
		}
	}
	return statements
}
