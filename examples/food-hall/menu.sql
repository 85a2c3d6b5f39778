-- An invented food hall. Model-written.

CREATE TABLE stall (name TEXT, cuisine TEXT, aisle INTEGER);
INSERT INTO stall VALUES
  ('Aurora', 'Italian', 1),
  ('Marisol', 'Spanish', 2),
  ('Hikari', 'Japanese', 3),
  ('Zahra', 'Moroccan', 4),
  ('Delphi', 'Greek', 5);

CREATE TABLE dish (name TEXT, stall TEXT, price REAL, calories INTEGER);
INSERT INTO dish VALUES
  ('Risotto', 'Aurora', 9.5, 640),
  ('Lasagne', 'Aurora', 11, 780),
  ('Tiramisu', 'Aurora', 5.5, 450),
  ('Gnocchi', 'Aurora', 8.9, 590),
  ('Paella', 'Marisol', 13.5, 720),
  ('Gazpacho', 'Marisol', 4.8, 180),
  ('Tortilla', 'Marisol', 6.2, 410),
  ('Churros', 'Marisol', 3.9, 520),
  ('Ramen', 'Hikari', 10.4, 560),
  ('Sushi', 'Hikari', 14, 380),
  ('Tempura', 'Hikari', 12.2, 610),
  ('Mochi', 'Hikari', 3.2, 240),
  ('Falafel', 'Zahra', 6.8, 490),
  ('Hummus', 'Zahra', 4.4, 330),
  ('Baklava', 'Zahra', 3.6, 430),
  ('Tajine', 'Zahra', 12.8, 670),
  ('Moussaka', 'Delphi', 10.9, 700),
  ('Souvlaki', 'Delphi', 9.2, 540),
  ('Dolmades', 'Delphi', 5.9, 290),
  ('Gyros', 'Delphi', 8.4, 820);
