% The food hall of menu.sql, as Prolog facts. Model-written.

% stall(name, cuisine, aisle)
stall('Aurora', 'Italian', 1).
stall('Marisol', 'Spanish', 2).
stall('Hikari', 'Japanese', 3).
stall('Zahra', 'Moroccan', 4).
stall('Delphi', 'Greek', 5).

% dish(name, stall, price, calories)
dish('Risotto', 'Aurora', 9.5, 640).
dish('Lasagne', 'Aurora', 11, 780).
dish('Tiramisu', 'Aurora', 5.5, 450).
dish('Gnocchi', 'Aurora', 8.9, 590).
dish('Paella', 'Marisol', 13.5, 720).
dish('Gazpacho', 'Marisol', 4.8, 180).
dish('Tortilla', 'Marisol', 6.2, 410).
dish('Churros', 'Marisol', 3.9, 520).
dish('Ramen', 'Hikari', 10.4, 560).
dish('Sushi', 'Hikari', 14, 380).
dish('Tempura', 'Hikari', 12.2, 610).
dish('Mochi', 'Hikari', 3.2, 240).
dish('Falafel', 'Zahra', 6.8, 490).
dish('Hummus', 'Zahra', 4.4, 330).
dish('Baklava', 'Zahra', 3.6, 430).
dish('Tajine', 'Zahra', 12.8, 670).
dish('Moussaka', 'Delphi', 10.9, 700).
dish('Souvlaki', 'Delphi', 9.2, 540).
dish('Dolmades', 'Delphi', 5.9, 290).
dish('Gyros', 'Delphi', 8.4, 820).
