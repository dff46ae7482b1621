/* optimizer_answers.h: the types of the answers in optimizer_questions.def. */
#pragma once

#include "compiler/oracle.h"
