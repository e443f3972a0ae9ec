package web

import (
	"mime"
	"net/http"
	"strconv"
	"strings"
)

// The media types of a GraphQL response.
const (
	mediaJSON    = "application/json"
	mediaGraphQL = "application/graphql-response+json"
)

// responseType picks the media type that Accept prefers. Only a client that
// names the newer type gets it, since it changes the status codes. If neither
// type is acceptable, it returns JSON and false.
func responseType(header http.Header) (mediaType string, acceptable bool) {
	accept := strings.Join(header.Values("Accept"), ",")
	if strings.TrimSpace(accept) == "" {
		return mediaJSON, true
	}
	weights := parseAccept(accept)
	newer := weights[mediaGraphQL]
	var older float64
	for _, pattern := range []string{"*/*", "application/*", mediaJSON} { // the most specific wins
		if weight, ok := weights[pattern]; ok {
			older = weight
		}
	}
	if newer > 0 && newer >= older {
		return mediaGraphQL, true
	}
	return mediaJSON, older > 0
}

// parseAccept returns the weight of each media range that allows UTF-8.
func parseAccept(accept string) map[string]float64 {
	weights := map[string]float64{}
	for item := range strings.SplitSeq(accept, ",") {
		mediaType, params, err := mime.ParseMediaType(item)
		if err != nil || !isUTF8(params) {
			continue
		}
		weight, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			weight = 1
		}
		weights[mediaType] = weight
	}
	return weights
}

func isJSON(contentType string) bool {
	mediaType, params, err := mime.ParseMediaType(contentType)
	return err == nil && mediaType == mediaJSON && isUTF8(params)
}

func isUTF8(params map[string]string) bool {
	charset := strings.ToLower(params["charset"])
	return charset == "" || charset == "utf-8" || charset == "utf8"
}
