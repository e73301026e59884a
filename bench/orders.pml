/* The twin of orders-4.poly. A union is a tag and one set of fields, which are 0 where its constructor has none. */
#define EMPTY 0
#define PLACED 1
#define PAID 2
#define SHIPPED 3
#define DELIVERED 4
#define REFUNDED 5
typedef Order {
  byte stage; bit item; byte units, cents;
  bit carrier; short grams; bit tries;
  byte charged, returned; bit isOpen
};
Order orders[4];
short held;
byte opened, travelling;
#define O(o) orders[o]
#define NET(o) (O(o).charged - O(o).returned)
#define CHECK assert(held == NET(0) + NET(1) + NET(2) + NET(3))
#define PLACE(o, i, u) \
  :: d_step { O(o).stage == EMPTY -> O(o).stage = PLACED; O(o).item = i; O(o).units = u; \
              O(o).cents = u * (i -> 70 : 30); O(o).isOpen = 1; opened++ }
#define SHIP(o, c) \
  :: d_step { O(o).stage == PAID -> O(o).stage = SHIPPED; O(o).carrier = c; \
              O(o).grams = O(o).units * (O(o).item -> 900 : 400); travelling++ }
#define CLOSE(o) O(o).carrier = 0; O(o).grams = 0; O(o).tries = 0; O(o).isOpen = 0; opened--; travelling--
#define ORDER(o) \
  PLACE(o, 0, 1) PLACE(o, 0, 2) PLACE(o, 1, 1) PLACE(o, 1, 2) \
  :: d_step { O(o).stage == PLACED -> O(o).stage = EMPTY; O(o).item = 0; O(o).units = 0; O(o).cents = 0; \
              O(o).isOpen = 0; opened-- } \
  :: d_step { O(o).stage == PLACED -> O(o).stage = PAID; O(o).charged = O(o).cents; held = held + O(o).cents; CHECK } \
  SHIP(o, 0) SHIP(o, 1) \
  :: d_step { O(o).stage == SHIPPED -> O(o).stage = DELIVERED; CLOSE(o) } \
  :: d_step { O(o).stage == SHIPPED && !O(o).tries -> O(o).tries = 1 } \
  :: d_step { O(o).stage == SHIPPED && O(o).tries -> O(o).stage = REFUNDED; O(o).item = 0; O(o).units = 0; \
              O(o).returned = O(o).cents; held = held - O(o).cents; CLOSE(o); CHECK }
active proctype system() {
  do
  ORDER(0) ORDER(1) ORDER(2) ORDER(3)
  od
}
