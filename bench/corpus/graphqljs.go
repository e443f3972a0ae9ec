package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// validateScript answers each line, an SDL as a JSON string, with what is wrong with it.
const validateScript = `
const { buildSchema, assertValidSchema } = require(process.argv[1]);
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  let problem = "";
  try {
    assertValidSchema(buildSchema(JSON.parse(line), { noLocation: true }));
  } catch (error) {
    problem = String(error);
  }
  console.log(JSON.stringify(problem));
});`

// graphQLJS is a Node process that has graphql-js loaded.
type graphQLJS struct {
	cmd      *exec.Cmd
	schemas  io.WriteCloser
	problems *json.Decoder
}

func startGraphQLJS(modules string) (js *graphQLJS, err error) {
	js = &graphQLJS{cmd: exec.Command("node", "-e", validateScript, filepath.Join(modules, "graphql"))}
	js.cmd.Env, js.cmd.Stderr = append(os.Environ(), "NODE_ENV=production"), os.Stderr
	if js.schemas, err = js.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := js.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	js.problems = json.NewDecoder(stdout)
	return js, js.cmd.Start()
}

func (js *graphQLJS) validate(sdl string) error {
	var problem string
	err := json.NewEncoder(js.schemas).Encode(sdl)
	if err == nil {
		err = js.problems.Decode(&problem)
	}
	switch {
	case err != nil:
		return fmt.Errorf("node gave no answer: %w", err)
	case problem != "":
		return errors.New(problem)
	}
	return nil
}

// stop ends Node's input, which ends Node. If it failed, it has said why.
func (js *graphQLJS) stop() {
	_ = js.schemas.Close()
	_ = js.cmd.Wait()
}
