#include "experiments/commands.hpp"

int main(int count, char** words) { return ferrel::detail::run_program({words + 1, words + count}); }
