"""Finds out how a workbook is displayed. calamine reads only the stored values.

display          what is known about the display of one sheet, and its effect on the values
number_formats   displays a value with a format code such as `#,##0.00`
date_formats     does the same for dates and times
xlsx, xlsb, xls  read the display from Excel's three file formats
ods              reads the display from an OpenDocument spreadsheet
drawings         reads the text boxes and chart titles of XLSX and XLSB
"""
