// Where a simulator that was built with assertions reports those that fail: each goes once to the
// file that IBEXLAB_ASSERTIONS names, and to standard error. The simulation goes on.
//
// A file reaches the tests from any thread or process, and no handler of errors can swallow it.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>

extern "C" void ibexlab_assertion_failed(const char *path) {
    static std::mutex mutex;
    const std::lock_guard<std::mutex> lock(mutex);

    const char *named = std::getenv("IBEXLAB_ASSERTIONS");
    const std::string file = named ? named : "";
    std::ifstream earlier(file);
    for (std::string line; std::getline(earlier, line);) {
        if (line == path) {
            return;
        }
    }
    std::ofstream(file, std::ios::app) << path << '\n';
    std::fprintf(stderr, "An assertion of the RTL has failed: %s\n", path);
}

// Verilator calls this when a `unique case` or a user's own assertion fails, and would abort.
void vl_stop(const char *file, int line, const char *) {
    ibexlab_assertion_failed((std::string(file) + ":" + std::to_string(line)).c_str());
}
