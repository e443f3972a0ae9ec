# Model-written documents for the sampled questions, by sql-eval's file and row.
# "before" is for the release that had no aggregates or steps. <day -30 days> and the like
# are dates relative to today. Of several root fields, the one named "answer" is compared.

questions_gen_postgres:1:
  before:
    document: |-
      { list_author @filter(where: {and: [{domain_author: {some: {did_ref: {name: "Machine Learning"}}}}, {domain_author: {some: {did_ref: {name: "Data Science"}}}}]}) { name } }
  after:
    document: |-
      { list_author(where: {and: [{domain: {name: "Machine Learning"}}, {domain: {name: "Data Science"}}]}) { name } }

questions_gen_postgres:5:
  before: &g5
    document: |-
      { count_publication(group_by: year, order_by: {group: {year: asc}}) { group { year } avg { citation_num } } }
  after: *g5

questions_gen_postgres:13:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_domain @aggregate(by: ["did"], compute: {ratio: "coalesce(distinct(domain_publication.pid) / distinct(domain_keyword.kid), 0)"}, sort: ["-ratio"]) }

questions_gen_postgres:14:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_publication @aggregate(by: ["year"], distinct: ["pid", "jid"], compute: {ratio: "distinct(pid) / distinct(jid)"}, sort: ["year"]) }

questions_gen_postgres:18:
  before: &g18
    document: |-
      { count_publication(where: {jid: {is_null: false}}, group_by: jid, order_by: {count: desc}) { group { jid } count } }
  after: *g18

questions_gen_postgres:19:
  before:
    document: |-
      { list_publication(where: {cid: {is_null: false}}) @count(by: ["cid_ref.name", "cid"]) @first(n: 0) { pid } }
  after:
    document: |-
      { count_publication(where: {cid: {is_null: false}}, group_by: ["cid_ref.name", cid], order_by: {count: desc}) { group { cid_ref { name } } count } }

questions_gen_postgres:24:
  before: &g24
    document: |-
      { list_publication @filter(where: {year: 2020, writes: {some: {aid_ref: {domain_author: {some: {did_ref: {name: {like: "%Sociology%"}, domain_conference: {some: {cid: {eq: {field: "cid"}}}}}}}}}}}) { title } }
  after: *g24

questions_gen_postgres:29:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_student @aggregate(compute: {days: "min('<day 0 days>' - admit_term) / 86400"}) }

questions_gen_postgres:34:
  before:
    document: |-
      { count_course(group_by: department, order_by: {count: desc}) { group { department } count } }
  after:
    document: |-
      { count_course(group_by: department, order_by: {distinct: {course_id: desc}}) { group { department } distinct { course_id } } }

questions_gen_postgres:35:
  before:
    document: |-
      { count_course_offering(group_by: [semester, course_id], order_by: {group: {semester: asc}}) @count(by: "group.semester") @first(n: 0) { count } }
  after:
    document: |-
      { count_course_offering(group_by: semester, order_by: {group: {semester: asc}}) { group { semester } distinct { course_id } } }

questions_gen_postgres:37:
  before: &g37
    document: |-
      { list_course_tags_count(order_by: {participation: desc}) { course_id participation } }
  after: *g37

questions_gen_postgres:38:
  before: &g38
    document: |-
      { list_course(order_by: {num_enrolled: desc}) { course_id num_enrolled } }
  after: *g38

questions_gen_postgres:48:
  before:
    document: |-
      { list_student @filter(where: {student_record: {some: {course: {course_offering: {some: {or: [{has_final_project: true}, {has_final_exam: true}]}}}}}}) @count @first(n: 0) { student_id } }
  after:
    document: |-
      { count_student_record(where: {course: {course_offering: {or: [{has_final_project: true}, {has_final_exam: true}]}}}) { distinct { student_id } } }

questions_gen_postgres:50:
  before: &g50
    document: |-
      { count_student(where: {declare_major: {is_null: false}}, group_by: program_id, order_by: {count: desc}) { group { program_id } count } }
  after: *g50

questions_gen_postgres:51:
  before: &g51
    document: |-
      { list_student(where: {minor: {is_null: false}}, order_by: {lastname: asc}) { firstname lastname } }
  after: *g51

questions_gen_postgres:58:
  before:
    miss: grouping by a period
  after:
    document: |-
      { list_flight @aggregate(by: ["departure_time:month"], sort: ["departure_time:month"]) }

questions_gen_postgres:61:
  before: &g61
    document: |-
      { count_fare(group_by: fare_airline, order_by: {sum: {round_trip_cost: desc_nulls_first}}) { group { fare_airline } sum { round_trip_cost } } }
  after: *g61

questions_gen_postgres:62:
  before: &g62
    document: |-
      { count_fare(where: {from_airport: {eq: "LAX"}, to_airport: {eq: "ORD"}}, group_by: fare_airline, order_by: {avg: {round_trip_cost: desc}}) { group { fare_airline } avg { round_trip_cost } } }
  after: *g62

questions_gen_postgres:71:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_aircraft @aggregate(by: ["aircraft_code"], compute: {ratio: "range_miles / pay_load"}) }

questions_gen_postgres:72:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_fare @aggregate(by: ["fare_id"], compute: {ratio: "one_direction_cost / round_trip_cost"}, sort: ["ratio"]) }

questions_gen_postgres:75:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_aircraft @aggregate(by: ["manufacturer"], compute: {ratio: "avg(cruising_speed / pay_load)"}, sort: ["-ratio"]) }

questions_gen_postgres:76:
  before:
    document: |-
      { list_flight @filter(where: {meal_code_ref: {compartment: {like: "%first class%"}}}) { flight_id meal_code_ref { meal_description } } }
  after:
    document: |-
      { list_flight(where: {meal_code_ref: {compartment: {ilike: "%first class%"}}}) { flight_id meal_code_ref { meal_description } } }

questions_gen_postgres:77:
  before:
    document: |-
      { list_airline @filter(where: {flight: {some: {flight_stop: {some: {stop_airport_ref: {airport_location: {like: "%Dallas%"}}}}}}}) { airline_name } }
  after:
    document: |-
      { list_airline(where: {flight: {flight_stop: {stop_airport_ref: {airport_location: {ilike: "%Dallas%"}}}}}) { airline_name } }

questions_gen_postgres:81:
  before: &g81
    document: |-
      { list_airport(where: {airport_name: {ilike: "%Orlando International Airport%"}}) { state_code } }
  after: *g81

questions_gen_postgres:82:
  before: &g82
    document: |-
      { list_flight(where: {and: [{flight_days: {ilike: "%mon%"}}, {flight_days: {ilike: "%wed%"}}]}) { flight_number } }
  after: *g82

questions_gen_postgres:85:
  before:
    document: |-
      { list_flight @filter(where: {flight_fare: {some: {fare: {round_trip_required: "Yes"}}}}) @count @first(n: 0) { flight_id } }
  after:
    document: |-
      { count_flight(where: {fare: {round_trip_required: "Yes"}}) { count } }

questions_gen_postgres:86:
  before: &g86
    document: |-
      { count_city(group_by: country_name, order_by: {sum: {population: desc}}) { group { country_name } sum { population } } }
  after: *g86

questions_gen_postgres:91:
  before: &g91
    document: |-
      { list_state(order_by: {density: desc}) { state_name density } }
  after: *g91

questions_gen_postgres:96:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_state @aggregate(compute: {ratio: "sum(population * (country_name = 'United States')) / sum(population * (state_name = 'California'))"}) }

questions_gen_postgres:97:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_river @aggregate(compute: {ratio: "sum(length * (river_name = 'Mississippi')) / sum(length * (river_name = 'Rhine'))"}) }

questions_gen_postgres:98:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_mountain @aggregate(compute: {ratio: "sum(mountain_altitude * (mountain_name = 'Mount Everest')) / sum(mountain_altitude * (mountain_name = 'Dhaulagiri'))"}) }

questions_gen_postgres:99:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_city(where: {state_name_ref: {is_null: false}}) @aggregate(by: ["city_name", "state_name"], compute: {ratio: "population / state_name_ref.population"}, sort: ["-ratio"]) }

questions_gen_postgres:100:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_state @aggregate(by: ["state_name"], compute: {ratio: "population / area"}) }

questions_gen_postgres:106:
  before: &g106
    document: |-
      { list_state(where: {population: {lt: 100000}}) { state_name } }
  after: *g106

questions_gen_postgres:111:
  before:
    document: |-
      { count_restaurant(group_by: food_type) { group { food_type } count } }
  after:
    document: |-
      { count_restaurant(group_by: food_type) { group { food_type } distinct { id } } }

questions_gen_postgres:116:
  before: &g116
    document: |-
      { count_location(group_by: street_name, order_by: {count: desc}, limit: 1) { group { street_name } } }
  after: *g116

questions_gen_postgres:118:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { count_restaurant(where: {city_name_ref: {is_null: false}}, group_by: "city_name_ref.region", order_by: {group: {city_name_ref: {region: asc}}}) { group { city_name_ref { region } } avg { rating } } }

questions_gen_postgres:121:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_restaurant @aggregate(compute: {ratio: "sum(rating > 4.5) / count"}) }

questions_gen_postgres:122:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_restaurant @aggregate(compute: {ratio: "sum(rating > 4) / sum(rating < 4)"}) }

questions_gen_postgres:123:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_restaurant(where: {city_name: {ilike: "New York"}}) @aggregate(compute: {ratio: "sum(rating > 4) / sum(rating < 4)"}) }

questions_gen_postgres:127:
  before:
    document: |-
      { count_restaurant(where: {food_type: {ilike: "%mexican%"}}, group_by: city_name) { group { city_name } avg { rating } } }
  after:
    document: |-
      { count_location(where: {restaurant: {food_type: {ilike: "%mexican%"}}}, group_by: city_name) { group { city_name } avg { restaurant { rating } } } }

questions_gen_postgres:130:
  before:
    document: |-
      { list_restaurant @count(by: "city_name_ref.region") @first(n: 0) { id } }
  after:
    document: |-
      { list_restaurant @aggregate(by: ["city_name_ref.region"]) }

questions_gen_postgres:133:
  before:
    document: |-
      { list_restaurant @filter(where: {location: {some: {street_name: {like: "%Market St%"}, city_name: {like: "%San Francisco%"}}}}) { name food_type } }
  after:
    document: |-
      { list_restaurant(where: {location: {street_name: {ilike: "%Market St%"}, city_name: {ilike: "%San Francisco%"}}}) { name food_type } }

questions_gen_postgres:136:
  before: &g136
    document: |-
      { count_paper(group_by: year, order_by: {group: {year: asc}}) { group { year } count } }
  after: *g136

questions_gen_postgres:138:
  before:
    document: |-
      { count_paperdataset(group_by: datasetid) { group { datasetid } count } }
  after:
    document: |-
      { count_paperdataset(group_by: datasetid) { group { datasetid } distinct { paperid } } }

questions_gen_postgres:145:
  before: &g145
    document: |-
      { count_cite(group_by: citingpaperid, order_by: {count: desc}) { group { citingpaperid } count } }
  after: *g145

questions_gen_postgres:153:
  before:
    document: |-
      { list_keyphrase @filter(where: {paperkeyphrase: {some: {paperid_ref: {journalid_ref: {journalname: {like: "%IEEE Transactions%"}}}}}}) @count @first(n: 0) { keyphraseid } }
  after:
    document: |-
      { count_paperkeyphrase(where: {paperid_ref: {journalid_ref: {journalname: {ilike: "%IEEE Transactions%"}}}}) { distinct { keyphraseid } } }

questions_gen_postgres:158:
  before:
    document: |-
      { list_paper @filter(where: {year: 2020, journalid_ref: {journalname: {like: "%nature%"}}}) @count @first(n: 0) { paperid } }
  after:
    document: |-
      { count_paper(where: {year: 2020, journalid_ref: {journalname: {ilike: "%nature%"}}}) { count } }

questions_gen_postgres:163:
  before: &g163
    miss: a month's name as a date
  after: *g163

questions_gen_postgres:170:
  before: &g170
    document: |-
      { count_checkin(group_by: day, order_by: {sum: {count: desc}}) { group { day } sum { count } } }
  after: *g170

questions_gen_postgres:173:
  before: &g173
    document: |-
      { list_business(order_by: {review_count: desc}, limit: 3) { name review_count } }
  after: *g173

questions_gen_postgres:174:
  before: &g174
    document: |-
      { list_business(order_by: {name: asc}) { name } }
  after: *g174

questions_gen_postgres:178:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_checkin(where: {business: {name: {ilike: "%Mark’s Bistro%"}}}) @aggregate(compute: {ratio: "sum(count * (day = 'Saturday' or day = 'Sunday')) / sum(count * (day != 'Saturday' and day != 'Sunday'))"}) }

questions_gen_postgres:187:
  before:
    miss: an aggregate of aggregates
  after:
    document: |-
      { count_review(where: {business: {city: {ilike: "%san francisco%"}}}, group_by: business_id) @aggregate(avg: ["avg.rating"]) }

questions_gen_postgres:190:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { count_checkin(where: {day: {ilike: "%Monday%"}, business: {state: "CA"}}) { sum { count } } }

questions_gen_postgres:191:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { count_sbtransaction(where: {sbtxtype: "sell", sbtxdatetime: "2023-04-01"}, group_by: [sbtxcustid, "sbtxcustid_ref.sbcustname"], order_by: {count: desc}, limit: 1) { group { sbtxcustid sbtxcustid_ref { sbcustname } } count } }

questions_gen_postgres:197:
  before:
    document: |-
      { list_doctors(where: {year_reg: {eq: <year -2 years>}}) @filter(where: {treatments: {count: {gt: 0}}}) { last_name year_reg treatments(order_by: {start_dt: asc}, limit: 1) { start_dt treatment_id } } }
  after:
    document: |-
      { list_doctors(where: {year_reg: <year -2 years>, treatments: {count: {gt: 0}}}) { last_name year_reg treatments(order_by: {start_dt: asc}, limit: 1) { start_dt treatment_id } } }

questions_gen_postgres:199:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_concomitant_meds(where: {treatment: {is_placebo: true}}) @aggregate(by: ["id", "treatment_id", "treatment.start_dt", "treatment.end_dt", "start_dt", "end_dt"], compute: {days: "(start_dt - treatment.start_dt) / 86400"}, having: {days: {gte: 0, lte: 14}}, sort: ["treatment_id"]) }

questions_gen_postgres:200:
  before:
    document: |-
      { list_treatments(where: {end_dt: {gte: "<day -6 months>"}}) @filter(where: {diag: {diag_name: {like: "%psoriasis%"}}, drug: {fda_appr_dt: {is_null: false}}}) @count @first(n: 0) { treatment_id } }
  after:
    document: |-
      { count_treatments(where: {end_dt: {gte: "<day -6 months>"}, diag: {diag_name: {ilike: "%psoriasis%"}}, drug: {fda_appr_dt: {is_null: false}}}) { count } }

questions_gen_postgres:204:
  before:
    miss: a median
  after:
    document: |-
      { consumer_div { list_wallet_merchant_balance_daily(where: {updated_at: "<day 0 days>", merchant: {status: "active", category: {ilike: "%retail%"}}}) @aggregate(compute: {median: "median(balance)"}) } }

questions_gen_postgres:207:
  before:
    miss: the day of the week
  after:
    detour: the day of the week
    document: |-
      { list_payments_made(where: {vendor_name: "Utility Company"}) @aggregate(compute: {weekend: "sum(abs(payment_date / 86400 - 2.5 - 7 * round((payment_date / 86400 - 2.5) / 7, 0)) < 1)"}) }

questions_gen_postgres:209:
  before:
    miss: one read's value in another
  after:
    document: |-
      { latest: list_inventory_snapshots(where: {snapshot_date: "2023-03"}, order_by: {snapshot_date: desc}) @first(n: 1) { snapshot_date @export(as: "day") } answer: list_cars(where: {inventory_snapshots: {snapshot_date: {eq: $day}, is_in_inventory: true}}) { id make model year } }

instruct_basic_postgres:2:
  before:
    miss: a distinct count beside another measure or order
  after:
    document: |-
      { count_sbtransaction(where: {sbtxdatetime: {gte: "2023-01-01", lte: "2023-03-31"}}, group_by: sbtxtype, order_by: {distinct: {sbtxcustid: desc}}, limit: 3) { group { sbtxtype } distinct { sbtxcustid } avg { sbtxshares } } }

instruct_basic_postgres:3:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { count_sbtransaction(group_by: "sbtxtickerid_ref.sbtickersymbol", order_by: {sum: {sbtxamount: desc}}, limit: 10) { group { sbtxtickerid_ref { sbtickersymbol } } count sum { sbtxamount } } }

instruct_basic_postgres:10:
  before:
    document: |-
      { list_sbticker @filter(where: {sbdailyprice: {count: {eq: 0}}}) { sbtickerid sbtickersymbol } }
  after:
    document: |-
      { list_sbticker(where: {sbdailyprice: {none: {}}}) { sbtickerid sbtickersymbol } }

instruct_basic_postgres:11:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { count_sales(where: {sale_date: {gte: "<day -3 months>"}}, group_by: ["salesperson.first_name", "salesperson.last_name"], order_by: {sum: {sale_price: desc}}, limit: 3) { group { salesperson { first_name last_name } } count sum { sale_price } } }

instruct_basic_postgres:18:
  before: &b18
    document: |-
      { count_customers(group_by: state, order_by: {count: desc}, limit: 2) { group { state } count } }
  after: *b18

instruct_basic_postgres:19:
  before:
    document: |-
      { list_cars @filter(where: {sales: {count: {eq: 0}}}) { id make model year } }
  after:
    document: |-
      { list_cars(where: {sales: {count: 0}}) { id make model year } }

instruct_basic_postgres:22:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { count_outcomes(where: {treatment: {end_dt: "2022"}}, group_by: "treatment.patient.ins_type", order_by: {avg: {day100_pasi_score: asc}}, limit: 5) { group { treatment { patient { ins_type } } } distinct { treatment { patient_id } } avg { day100_pasi_score } } }

instruct_basic_postgres:25:
  before:
    document: |-
      { list_doctors @filter(where: {treatments: {count: {gt: 0}}}) { doc_id first_name last_name } }
  after:
    document: |-
      { list_doctors(where: {treatments: {some: {}}}) { doc_id first_name last_name } }

instruct_basic_postgres:30:
  before:
    document: |-
      { list_drugs @filter(where: {treatments: {count: {eq: 0}}}) { drug_id drug_name } }
  after:
    document: |-
      { list_drugs(where: {treatments: {count: {eq: 0}}}) { drug_id drug_name } }

instruct_basic_postgres:31:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { consumer_div { count_wallet_transactions_daily(where: {receiver_type: 1, created_at: {gte: "<day -150 days>"}}, group_by: receiver_id, order_by: {sum: {amount: desc}}, limit: 2) { count sum { amount } group { _read(as: {id: "receiver_id"}) { consumer_div { get_merchants(mid: $id) { name } } } } } } }

instruct_basic_postgres:32:
  before:
    miss: grouping by a period
  after:
    document: |-
      { active: consumer_div { list_users(where: {status: "active"}) { uid @export(as: "ids") } } answer: consumer_div { list_wallet_transactions_daily(where: {sender_type: 0, status: "success", created_at: "2023", sender_id: {in: $ids}}) @aggregate(by: ["created_at:month"], distinct: ["sender_id"], sort: ["created_at:month"]) } }

instruct_basic_postgres:33:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { consumer_div { count_wallet_transactions_daily(where: {coupon: {is_null: false}}, group_by: "coupon.code", order_by: {count: desc}, limit: 3) { group { coupon { code } } count sum { amount } } } }

instruct_basic_postgres:35:
  before: &b35
    document: |-
      { consumer_div { count_wallet_transactions_daily(where: {receiver_type: {eq: 1}}, group_by: receiver_id) { group { receiver_id } } } }
  after: *b35

instruct_basic_postgres:38:
  before: &b38
    document: |-
      { consumer_div { count_user_sessions(group_by: device_type, order_by: {count: desc}, limit: 2) { group { device_type } count } } }
  after: *b38

instruct_advanced_postgres:4:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_sbdailyprice(where: {sbdpdate: {gte: "2023-04-01", lte: "2023-04-04"}}) @aggregate(by: ["sbdptickerid_ref.sbtickersymbol"], compute: {change: "max(sbdphigh) - min(sbdplow)"}, sort: ["-change"], first: 3) }

instruct_advanced_postgres:5:
  before:
    miss: the previous row's value
  after:
    document: |-
      { list_sbdailyprice @aggregate(by: ["sbdptickerid_ref.sbtickersymbol", "sbdpdate:month"], avg: "sbdpclose", max: "sbdphigh", min: "sbdplow", compute: {change: "avg.sbdpclose / previous(avg.sbdpclose) - 1"}) }

instruct_advanced_postgres:6:
  before:
    miss: a rank
  after:
    document: |-
      { list_sbcustomer @aggregate(by: "sbcustname", compute: {n: "count(sbtransaction.sbtxid)", amount: "coalesce(sum(sbtransaction.sbtxamount), 0)", cr: "dense_rank(amount)"}, sort: "cr") }

instruct_advanced_postgres:7:
  before: &a7
    miss: comparing the periods of two columns
  after: *a7

instruct_advanced_postgres:8:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { count_sbtransaction(where: {sbtxcustid_ref: {sbcustcountry: "USA"}, sbtxdatetime: {gte: "<week -1 week>", lt: "<week 0 weeks>"}}) { count sum { sbtxamount } } }

instruct_advanced_postgres:9:
  before:
    miss: the day of the week
  after:
    detour: the day of the week
    document: |-
      { list_sbtransaction(where: {sbtxtickerid_ref: {sbtickertype: "stock"}, sbtxdatetime: {gte: "<week -8 weeks>", lt: "<week 0 weeks>"}}) @aggregate(by: ["sbtxdatetime:week"], compute: {weekend: "sum(sbtxdatetime / 86400 - 5.5 - 7 * round((sbtxdatetime / 86400 - 5.5) / 7, 0) < -1.5)"}) }

instruct_advanced_postgres:13:
  before: &a13
    document: |-
      { count_sbcustomer(where: {sbcustjoindate: {gte: "2023-01-01"}}, group_by: sbcustcountry) { group { sbcustcountry } count } }
  after: *a13

instruct_advanced_postgres:16:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_sbtransaction(where: {sbtxtype: "sell", sbtxdatetime: {gte: "<day -1 month>"}}) @aggregate(by: ["sbtxtickerid_ref.sbtickersymbol"], compute: {spm: "(sum(sbtxamount) - sum(sbtxtax + sbtxcommission)) / sum(sbtxamount) * 100"}) }

instruct_advanced_postgres:19:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { list_salespersons @aggregate(by: ["id", "first_name", "last_name"], sum: ["sales.sale_price"], sort: ["-sum.sales.sale_price"], first: 5) }

instruct_advanced_postgres:22:
  before:
    miss: the previous row's value
  after:
    miss: rows for periods that have no items

instruct_advanced_postgres:24:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { count_sales(where: {car: {make: "Toyota"}, sale_date: {gte: "<day -30 days>", lte: "<day 0 days>"}}) { count sum { sale_price } } }

instruct_advanced_postgres:26:
  before: &a26
    document: |-
      { list_sales @filter(where: {car: {inventory_snapshots: {some: {is_in_inventory: false, snapshot_date: {eq: {field: "sale_date"}}}}}}) @sort(by: "-sale_price") @first(n: 1) { car { make model } sale_price } }
  after: *a26

instruct_advanced_postgres:27:
  before:
    miss: an aggregate through a relation
  after:
    document: |-
      { list_sales(where: {car: {or: [{make: {ilike: "%ford%"}}, {model: {ilike: "%mustang%"}}]}}) @aggregate(by: ["car.make", "car.model", "car.year", "car.color", "car.vin_number"], avg: ["sale_price"]) }

instruct_advanced_postgres:32:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_sales(where: {sale_date: "2023"}) @aggregate(compute: {gpm: "(sum(sale_price) - sum(car.cost)) / sum(car.cost) * 100"}) }

instruct_advanced_postgres:37:
  before:
    miss: the previous row's value
  after:
    miss: grouping by an aggregate

instruct_advanced_postgres:39:
  before:
    document: |-
      { list_treatments(where: {start_dt: {gte: "<month -6 months>", lt: "<month 0 months>"}}) @filter(where: {patient: {first_name: "Alice"}}) @count @first(n: 0) { treatment_id } }
  after:
    document: |-
      { count_treatments(where: {patient: {first_name: "Alice"}, start_dt: {gte: "<month -6 months>", lt: "<month 0 months>"}}) { count } }

instruct_advanced_postgres:42:
  before:
    miss: comparing the periods of two columns
  after:
    detour: comparing the periods of two columns
    document: |-
      { count_adverse_events(group_by: ["treatment.drug_id", "treatment.drug.drug_name", "reported_dt:month", "treatment.start_dt:month"]) @filter(where: {group: {reported_dt: {eq: {field: "group.treatment.start_dt"}}}}) @aggregate(by: ["group.treatment.drug_id", "group.treatment.drug.drug_name"], sum: ["count"], sort: ["-sum.count"], first: 1) }

instruct_advanced_postgres:44:
  before: &a44
    document: |-
      { list_doctors(where: {or: [{first_name: {ilike: "J%"}}, {last_name: {ilike: "%son%"}}]}) { first_name last_name specialty } }
  after: *a44

instruct_advanced_postgres:47:
  before:
    miss: arithmetic
  after:
    document: |-
      { list_treatments(where: {end_dt: {is_null: false}}) @aggregate(by: ["drug.drug_name"], compute: {ddd: "avg(tot_drug_amt / ((end_dt - start_dt) / 86400))"}) }

instruct_advanced_postgres:49:
  before: &a49
    document: |-
      { consumer_div { count_wallet_transactions_daily(where: {sender_type: {eq: 0}}, group_by: sender_id) { group { sender_id } count } } }
  after: *a49

instruct_advanced_postgres:52:
  before:
    document: |-
      { consumer_div { list_users @filter(where: {user_setting_snapshot: {count: {gt: 0}}}) { uid user_setting_snapshot(order_by: {created_at: desc}, limit: 1) { marketing_opt_in } } } }
  after:
    document: |-
      { consumer_div { list_users(where: {user_setting_snapshot: {some: {}}}) { uid user_setting_snapshot @sort(by: "-created_at") @first(n: 1) { marketing_opt_in } } } }

instruct_advanced_postgres:53:
  before:
    document: |-
      { consumer_div { list_users @filter(where: {wallet_user_balance_daily: {count: {gt: 0}}}) { uid wallet_user_balance_daily(order_by: {updated_at: desc}, limit: 1) { balance } } } }
  after:
    document: |-
      { consumer_div { list_users(where: {wallet_user_balance_daily: {some: {}}}) { uid wallet_user_balance_daily(order_by: {updated_at: desc}, limit: 1) { balance } } } }

instruct_advanced_postgres:54:
  before:
    miss: a rank
  after:
    document: |-
      { consumer_div { list_merchants { x: _read(as: {m: "mid"}) { consumer_div { list_wallet_transactions_daily(where: {receiver_id: $m, receiver_type: 1, status: "success"}) @aggregate(by: ["^.name", "^.category"], sum: "amount", compute: {mrr: "rank(sum.amount)"}) } } } } }

instruct_advanced_postgres:59:
  before:
    document: |-
      { consumer_div { list_notifications @filter(where: {type: "promotion", status: "unread", user: {country: {like: "us"}}}) @count(by: "user.username") @first(n: 0) { id } } }
  after:
    document: |-
      { consumer_div { count_notifications(where: {type: "promotion", status: "unread", user: {country: {ilike: "us"}}}, group_by: "user.username") { group { user { username } } count } } }
