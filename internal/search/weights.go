package search

// A field is a part of an operation that has its own weight.
type field int

const (
	nameField field = iota
	summaryField
	pathField
	domainField
	descriptionField
	inputField     // the names of arguments and of the body's fields
	valueField     // the values of their enums
	inputTextField // their descriptions
	resultField    // the names of the result's type and fields
	fieldCount

	// The fields before titleEnd say what an operation is. The rest are detail.
	titleEnd = descriptionField
)

var fieldWeights = [fieldCount]float32{
	nameField: 1, summaryField: 2, pathField: 2, domainField: 0.5,
	descriptionField: 0.6, inputField: 0.7, valueField: 0.7, inputTextField: 0.2, resultField: 0.25,
}

// The constants of BM25.
var (
	saturation   float32 = 1.5
	titleLength  float32 = 0.4
	detailLength float32 = 0.5
)

// What the parts of a request count for, beside a word that it says outright.
var (
	synonymWeight float32 = 0.75
	// The API has the request's own word, so a synonym may be another resource.
	rivalWeight  float32 = 0.5
	typoWeight   float32 = 0.6
	pairWeight   float32 = 0.2
	plainWeight  float32 = 0.4
	nameWeight   float32 = 0.3
	idiomWeight  float32 = 0.5
	asideWeight  float32 = 0.6
	borrowWeight float32 = 0.6
)

// Factors of an operation's score.
var (
	unaskedWrite  float32 = 0.8
	unaskedDelete float32 = 0.55
	wrongEffect   float32 = 0.6
	otherWrite    float32 = 0.75
	nearWrite     float32 = 0.9
	deprecated    float32 = 0.8
	aboutCaller   float32 = 1.15

	// coverBonus is gained by an operation whose whole title the request says.
	coverBonus float32 = 1
	// depthCost is lost for each segment of a path.
	depthCost float32 = 0.04
	// answeredCost is the share of a word's worth that a hit uses up for those below it.
	answeredCost float32 = 0.1
)

// weakBelow is the share of a request that its best hit must account for.
var weakBelow float32 = 0.3
