//go:build e2e

package e2e

import (
	"testing"

	skeinlib "github.com/skein-mcp/skein"
)

func TestPostgresKeysThatAreNotValid(t *testing.T) {
	d := startPostgres(t)
	d.exec(t, `CREATE TABLE owners (id uuid PRIMARY KEY, name text); INSERT INTO owners VALUES (md5('a')::uuid, 'Ann');
		CREATE TABLE pets (id int PRIMARY KEY, keeper uuid, owner_id uuid); INSERT INTO pets VALUES (1, md5('a')::uuid, NULL), (2, md5('gone')::uuid, md5('a')::uuid);
		ALTER TABLE pets ADD FOREIGN KEY (keeper) REFERENCES owners NOT VALID`)
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{AllowWrite: true})
	wantEqual(t, e.ask(t, `{ list_pets { keeper_ref { pets { id } } owner { name } } }`),
		`{"data":{"list_pets":[{"keeper_ref":{"pets":[{"id":1}]},"owner":null},{"keeper_ref":null,"owner":{"name":"Ann"}}]}}`)
	wantContains(t, e.ask(t, `mutation { insert_pets(input: {id: 3, keeper: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}) { id } }`), "FOREIGN_KEY_VIOLATION")
	wantContains(t, output(t, skein(t, "check", "--sql", d.dsn)), "inferred from names and types: pets(owner_id) references owners(id)")
}

func TestPostgresKeysOfVersion18(t *testing.T) {
	d := startPostgres(t)
	d.exec(t, `CREATE EXTENSION btree_gist;
		CREATE TABLE rates (room int, during int4range, cents int, PRIMARY KEY (room, during WITHOUT OVERLAPS));
		CREATE TABLE stays (id int PRIMARY KEY, room int, during int4range, FOREIGN KEY (room, PERIOD during) REFERENCES rates (room, PERIOD during));
		INSERT INTO rates VALUES (1, '[1,10)', 100), (1, '[10,20)', 200), (2, '[1,20)', 900);
		INSERT INTO stays VALUES (1, 1, '[2,4)'), (2, 1, '[8,12)'), (3, 2, NULL);
		CREATE TABLE scores (id int PRIMARY KEY, points int); CREATE INDEX ON scores (points);
		INSERT INTO scores VALUES (1, 5), (2, NULL), (3, 9);
		ALTER TABLE scores ADD CONSTRAINT has_points NOT NULL points NOT VALID, ADD FOREIGN KEY (points) REFERENCES stays NOT ENFORCED`)
	e := embedSQL(t, d.dsn, nil, skeinlib.Options{})
	wantEqual(t, e.ask(t, `{ list_stays { rates { cents } } }`), `{"data":{"list_stays":[{"rates":[{"cents":100}]},{"rates":[{"cents":100},{"cents":200}]},{"rates":[]}]}}`)
	wantEqual(t, flatRows(t, e.ask(t, `{ list_rates { cents stays { id } } }`)), "100|1\n100|2\n200|2")
	wantEqual(t, flatRows(t, e.ask(t, `{ list_stays(where: {rates: {cents: 200, room: 1}}) { id } }`)), "2")
	wantEqual(t, flatRows(t, e.ask(t, `{ get_rates(room: 1, during: "[10,20)") { cents } }`)), "200")
	wantEqual(t, flatRows(t, e.ask(t, `{ list_scores(order_by: {points: desc}) { id points_ref { id } } }`)), "3|<nil>\n1|<nil>\n2|<nil>")
}
