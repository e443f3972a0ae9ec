package demo

import "time"

// newBlog returns the sample data. Rows are listed in the order of their ids.
func newBlog() *blog {
	day := func(n int) time.Time { return time.Date(2026, time.March, n, 9, 0, 0, 0, time.UTC) }
	return &blog{
		users: newTable("user",
			&user{1, "gardener", "A sample account that writes about plants."},
			&user{2, "baker", "A sample account that writes about bread."},
			&user{3, "cyclist", "A sample account that writes about bicycles."},
		),
		posts: newTable("post",
			&post{1, 1, "Tomatoes on a balcony", "Use a deep pot, find six hours of sun, and water in the morning.", published, day(2)},
			&post{2, 2, "A first sourdough loaf", "Feed the starter the night before, and bake in a covered pot.", published, day(4)},
			&post{3, 3, "Fixing a flat tyre", "Find what made the hole before you fit the new tube.", published, day(7)},
			&post{4, 1, "Compost in a small space", "Mix kitchen scraps with torn cardboard, and turn it weekly.", draft, day(11)},
			&post{5, 2, "Flatbread in ten minutes", "Flour, yoghurt, salt and a very hot pan.", published, day(15)},
			&post{6, 3, "Last winter's routes", "The river path was closed, so these all go over the hill.", archived, day(18)},
		),
		comments: newTable("comment",
			&comment{1, 1, 2, "Which variety does best in a pot?", day(3)},
			&comment{2, 1, 1, "Any bush cherry tomato.", day(4)},
			&comment{3, 2, 3, "Does it work with wholemeal flour?", day(5)},
			&comment{4, 2, 2, "Yes, with a little more water.", day(6)},
			&comment{5, 3, 1, "This works on a wheelbarrow too.", day(8)},
			&comment{6, 5, 1, "Good with fresh herbs.", day(16)},
		),
	}
}
