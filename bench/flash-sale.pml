/* The twin of flash-sale-7.poly. Messages are not ordered, so what is in transit is a count of each. No buyer has
   more than one on its way, so the bound on transit is never met. */
#define N 7
#define ITEMS 2
#define BROWSING 0
#define RESERVING 1
#define PAYING 2
#define SERVED 3
#define GONE 4
byte stage[N], left = ITEMS, taken;
bit online = 1;
byte reserve[N], granted[N], denied[N], charge[N], paid[N], unpaid[N], release;
#define IS(b, s) (stage[b] == s)
#define COUNT(s) (IS(0,s) + IS(1,s) + IS(2,s) + IS(3,s) + IS(4,s) + IS(5,s) + IS(6,s))
/* The invariants are asserted inside each step that can break one, which adds no state. */
#define CHECK assert(left + COUNT(PAYING) + COUNT(SERVED) <= ITEMS && COUNT(SERVED) <= taken)
#define BUYER(b) \
  :: d_step { stage[b] == BROWSING -> stage[b] = RESERVING; reserve[b]++ } \
  :: d_step { reserve[b] -> reserve[b]--; if :: left > 0 -> left--; granted[b]++ :: else -> denied[b]++ fi } \
  :: d_step { granted[b] -> granted[b]--; stage[b] = PAYING; charge[b]++; CHECK } \
  :: d_step { denied[b] -> denied[b]--; stage[b] = GONE } \
  :: d_step { charge[b] -> charge[b]--; if :: online && taken < ITEMS -> taken++; paid[b]++ :: else -> unpaid[b]++ fi } \
  :: d_step { paid[b] -> paid[b]--; stage[b] = SERVED; CHECK } \
  :: d_step { unpaid[b] -> unpaid[b]--; stage[b] = GONE; release++ }
active proctype system() {
  do
  :: d_step { online = !online }
  :: d_step { release -> release--; left++; CHECK }
  BUYER(0) BUYER(1) BUYER(2) BUYER(3) BUYER(4) BUYER(5) BUYER(6)
  od
}
