// SPDX-License-Identifier: GPL-2.0-or-later
// words SECONDS: keeps the containers, streams and exceptions of the C++ library busy.
#include <algorithm>
#include <ctime>
#include <map>
#include <regex>
#include <sstream>
#include <stdexcept>
#include <vector>

static size_t tally(unsigned int seed)
{
	std::map<std::string, std::vector<int>> places;
	std::vector<std::string> words;
	const std::regex doubled("(.)\\1");

	for (int i = 0; i < 2000; i++) {
		std::ostringstream word;

		word << std::hex << (seed = seed * 1103515245 + 12345) % 5000;
		words.push_back(word.str());
	}
	std::stable_sort(words.begin(), words.end(), [](auto &a, auto &b) { return a > b; });
	for (const auto &word : words) {
		try {
			if (std::regex_search(word, doubled))
				throw std::invalid_argument(word);
			places[word].push_back(std::stoi(word, nullptr, 16));
		} catch (const std::invalid_argument &error) {
			places.erase(error.what());
		}
	}
	return places.size();
}

int main(int, char **argv)
{
	size_t total = 0;

	while (std::clock() < std::stod(argv[1]) * CLOCKS_PER_SEC)
		total += tally(total);
	return !total;
}
