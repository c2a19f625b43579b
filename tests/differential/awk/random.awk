# Random choices that are the same in every awk: the Lehmer generator, whose products fit a double.

# Neighbouring seeds would otherwise give related sequences.
function start_random(seed,    i) {
	state = seed
	for (i = 1; i <= 8; i++)
		state = ((state % 65521 + i) * (state % 32749 + 7) + state * 48271) % 2147483646 + 1
}

function between(low, high) {
	state = state * 48271 % 2147483647
	return low + int(state / 2147483647 * (high - low + 1))
}

function chance(percent) {
	return between(1, 100) <= percent
}

# One of the words.  Repeat a word to make it likelier.
function pick(words,    word, count) {
	count = split(words, word, " ")
	return count ? word[between(1, count)] : ""
}

# The text, that often.
function maybe(percent, text) {
	return chance(percent) ? text : ""
}

function min(a, b) { return a + 0 < b + 0 ? a + 0 : b + 0 }
function max(a, b) { return a + 0 > b + 0 ? a + 0 : b + 0 }

function commas(words) {
	sub(/^ +/, "", words)
	gsub(/ +/, ",", words)
	return words
}
